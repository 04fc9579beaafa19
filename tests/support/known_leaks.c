/* Leaks inside libraries, which the sanitized build is told to pass over. */
const char *__lsan_default_suppressions(void);

__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:^wcsdup$\n"               /* libedit keeps the names of added functions */
           "leak:^otf2_file_posix_open$\n" /* OTF2 keeps an anchor file that it refuses */
           "leak:^otf2_archive_open$\n";
}
