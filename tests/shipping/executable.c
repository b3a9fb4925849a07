/* The simulated game's executable. As Godot does, it starts the .NET in its own data folder.
 *
 * DATA names that folder, and the working directory is the game's.
 */
#include <stdio.h>
#include <stdlib.h>

#ifdef _WIN32
#include <windows.h>
typedef wchar_t unit;
#define MAIN wmain
#define FULL(path) _wfullpath(NULL, L"" path, 0)
#define FIND(library, name) GetProcAddress(LoadLibraryW(library), name)
#define HOSTFXR "/hostfxr.dll"
#else
#include <dlfcn.h>
char *realpath(const char *, char *);
typedef char unit;
#define MAIN main
#define FULL(path) realpath(path, NULL)
#define FIND(library, name) dlsym(dlopen(library, RTLD_NOW), name)
#define HOSTFXR "/libhostfxr.so"
#endif

typedef int (*start)(int, unit **, const unit *host, const unit *root, const unit *app);

int MAIN(int count, unit **arguments) {
    start run = __extension__(start)(void *) FIND(FULL(DATA HOSTFXR), "hostfxr_main_startupinfo");
    const unit *app = FULL(DATA "/SimulatedGame.dll");
    return run(count, arguments, app, FULL(DATA), app);
}
