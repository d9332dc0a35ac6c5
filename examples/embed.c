/* Uses terac as a library: compiles a kernel in memory, lists the object, and shows what a mistake gives.
 *
 *     cc embed.c $(pkg-config --static --cflags --libs terac) -o embed
 */
#include <stdio.h>
#include <string.h>
#include <terac/terac.h>

static const char kernel[] =
    "define amdgpu_kernel void @triple(ptr addrspace(1) %data) {\n"
    "  %id = call i32 @llvm.r600.read.tidig.x()\n"
    "  %at = getelementptr i32, ptr addrspace(1) %data, i32 %id\n"
    "  %old = load i32, ptr addrspace(1) %at\n"
    "  %new = mul i32 %old, 3\n"
    "  store i32 %new, ptr addrspace(1) %at\n"
    "  ret void\n"
    "}\n"
    "declare i32 @llvm.r600.read.tidig.x()\n";

static const char mistake[] =
    "ALU:\n"
    "  x: MULLADD R0.x, R1.x, R1.y, R1.z\n";

static int print_listing(const terac_result* object) {
    const terac_input input = {"triple.o", object->output, object->output_size};
    const terac_result* listing = terac_disassemble(&input, NULL);
    const int is_done = listing->status == TERAC_OK;
    fputs(listing->log, stderr);
    fputs(listing->output, stdout);
    terac_free(listing);
    return is_done;
}

static int compile_kernel(void) {
    const terac_input source = {"triple.ll", kernel, strlen(kernel)};
    terac_options options = TERAC_DEFAULT_OPTIONS;
    options.chip = "cayman";
    const terac_result* object = terac_compile(&source, 1, &options);
    fputs(object->log, stderr);
    printf("terac %s made an object of %lu bytes\n\n", terac_version(), (unsigned long)object->output_size);
    const int is_done = object->status == TERAC_OK && print_listing(object);
    terac_free(object);
    return is_done;
}

static int show_mistake(void) {
    const terac_input listing = {"mistake.s", mistake, strlen(mistake)};
    const terac_result* result = terac_assemble(&listing, NULL);
    for (size_t i = 0; i < result->diagnostic_count; ++i) {
        const terac_diagnostic* found = result->diagnostics[i];
        printf("\nline %lu of %s: %s (%s)\n", (unsigned long)found->line, found->file, found->message, found->note);
    }
    const int is_refused = result->status == TERAC_BAD_INPUT;
    terac_free(result);
    return is_refused;
}

int main(void) { return compile_kernel() && show_mistake() ? 0 : 1; }
