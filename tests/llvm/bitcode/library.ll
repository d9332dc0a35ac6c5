; Each linkage, for inputs that define the same names.
source_filename = "library"
target triple = "r600--"

@table = internal addrspace(4) constant i32 1000
@shared_table = weak addrspace(4) constant i32 2000

define i32 @strong() {
  %own = load i32, ptr addrspace(4) @table
  %more = call i32 @hidden()
  %sum = add i32 %own, %more
  ret i32 %sum
}

define private i32 @hidden() { ret i32 11 }
define weak i32 @weak() { ret i32 12 }
define linkonce_odr i32 @once() { ret i32 13 }
define available_externally i32 @available() { ret i32 14 }
