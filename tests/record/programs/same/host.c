/* Opens each library privately and calls its `work`. After "close" each is closed again. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

int main(int count, char **words)
{
    const int closes = count > 1 && strcmp(words[1], "close") == 0;
    for (int i = 1 + closes; i < count; i++) {
        void *library = dlopen(words[i], RTLD_NOW | (i == 2 ? RTLD_GLOBAL : 0));
        long (*work)(void);
        *(void **)&work = dlsym(library, "work");
        printf("%ld\n", work());
        if (closes)
            dlclose(library);
    }
    return 0;
}
