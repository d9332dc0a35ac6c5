#include "support/files.h"

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "support/text.h"

namespace terac {
namespace {

struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Closer>;

[[noreturn]] void fail(std::string_view verb, const std::string& path, int cause) {
    throw Error({}, concat("cannot ", verb, " '", path, "': ", std::strerror(cause)));
}

std::string read_all(std::FILE* file, const std::string& path) {
    std::error_code unknown;
    const uintmax_t expected = std::filesystem::file_size(path, unknown);
    // One byte more than a file's size lets a single read find its end. A pipe has no size, and the room doubles.
    std::string bytes(unknown || file == stdin ? 1 << 16 : expected + 1, '\0');
    size_t size = 0;
    while ((size += std::fread(&bytes[size], 1, bytes.size() - size, file)) == bytes.size()) bytes.resize(2 * size);
    if (std::ferror(file)) fail("read", path, errno);
    bytes.resize(size);
    return bytes;
}

bool write_all(std::FILE* file, std::string_view bytes) {
    return file && (bytes.empty() || std::fwrite(bytes.data(), bytes.size(), 1, file) == 1) && std::fflush(file) == 0;
}

// Writes a new file beside the path, then renames it.
void replace(const std::string& path, std::string_view bytes) {
    std::string temporary;
    File file;
    for (unsigned attempt = 0; !file; ++attempt) {
        temporary = concat(path, ".tmp", attempt);
        file.reset(std::fopen(temporary.c_str(), "wbx"));
        if (!file && errno != EEXIST) fail("write", path, errno);
    }
    if (write_all(file.get(), bytes) && std::fclose(file.release()) == 0) {
        // Renaming over a file makes ext4 start writing to disk at once, which costs a tenth of a small compile.
        std::remove(path.c_str());
        if (std::rename(temporary.c_str(), path.c_str()) == 0) return;
    }
    const int cause = errno;
    std::remove(temporary.c_str());
    fail("write", path, cause);
}

}  // namespace

const Source& read_file(Sources& sources, const std::string& path) {
    if (path == "-") return sources.add("<stdin>", read_all(stdin, path));
    const File file(std::fopen(path.c_str(), "rb"));
    if (!file) fail("read", path, errno);
    return sources.add(path, read_all(file.get(), path));
}

void write_file(const std::string& path, std::string_view bytes) {
    if (path == "-") {
        if (!write_all(stdout, bytes)) fail("write", "<stdout>", errno);
        return;
    }
    std::error_code missing;
    const std::filesystem::file_status status = std::filesystem::symlink_status(path, missing);
    if (missing || is_regular_file(status)) return replace(path, bytes);
    // Renaming would put a file in the place of a link, a pipe or a device such as /dev/null.
    const File file(std::fopen(path.c_str(), "wb"));
    if (!write_all(file.get(), bytes)) fail("write", path, errno);
}

void write_file(const std::string& path, std::span<const uint8_t> bytes) {
    write_file(path, std::string_view(reinterpret_cast<const char*>(bytes.data()), bytes.size()));
}

}  // namespace terac
