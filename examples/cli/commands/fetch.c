/* `fetch` is written in the Python package, since the library never uses the network. */
#include "commands/commands.h"

#include <unistd.h>

#define ADVICE                                                                                     \
    "fetch needs facemetric's Python package. In a virtual environment, run: "                     \
    "pip install 'facemetric[network]'"

/* The first line keeps Python from importing anything from the current folder. */
static const char PROGRAM[] =
    "import sys; sys.path[:] = filter(None, sys.path)\n"
    "try: from facemetric.__main__ import main\n"
    "except ImportError:\n"
    "    print(\"facemetric: " ADVICE "\", file=sys.stderr); sys.exit(2)\n"
    "main()";

bool pass_fetch_to_python(arena *memory, char *const *words)
{
    const char *const start[] = {"python3", "-c", PROGRAM, "fetch"};
    const char **command = NULL;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(start); i++)
        *APPEND(memory, command, count) = start[i];
    do
        *APPEND(memory, command, count) = *words;
    while (*words++);
    execvp(command[0], (char *const *)command);
    return FAIL(ADVICE);
}
