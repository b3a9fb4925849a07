/* The C ABI between a host (a game, or a shim inside one) and the Python mod.
 *
 * This header is its only definition; the C# and Python views are tested against it.
 * Text is UTF-8. Zero is never a success, because a failed cffi callback returns zero.
 */
#ifndef GAME_MOD_H
#define GAME_MOD_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define GAME_MOD_ABI_VERSION 1

/* Results. Successes are positive. */
#define GAME_MOD_OK 1                  /* started, stopped, or pumped some work */
#define GAME_MOD_IDLE 2                /* Python was not entered */
#define GAME_MOD_STARTING 3            /* Python is still starting; keep pumping */
#define GAME_MOD_PENDING 5             /* from a host's poll */
#define GAME_MOD_INVALID_ARGUMENT (-1) /* a required pointer was null */
#define GAME_MOD_MISMATCH (-2)         /* the descriptors differ */
#define GAME_MOD_ALREADY_STARTED (-3)
#define GAME_MOD_NOT_STARTED (-4)
#define GAME_MOD_STOPPED (-5)
#define GAME_MOD_WRONG_THREAD (-6)
#define GAME_MOD_FAILED (-7) /* the mod is off for the life of the process */
#define GAME_MOD_DECLINED (-8) /* from a host's submit */

/* Every table begins with this. Its layout is the same in every version of the ABI. */
typedef struct game_mod_descriptor {
    uint32_t version;      /* GAME_MOD_ABI_VERSION */
    uint8_t pointer_width; /* in bits */
    uint8_t reserved[3];   /* zero */
    uint32_t table_size;   /* in bytes, of the table that begins with this descriptor */
} game_mod_descriptor;

/* What the host gives to game_mod_start, which copies it, strings included. */
typedef struct game_mod_host {
    game_mod_descriptor descriptor;
    const char *python_library; /* the shared library of CPython 3.11 or newer */
    const char *python_home;    /* the prefix that holds its standard library */
    const char *python_path;    /* folders with game_mod and its dependencies, one a line */
    /* Writes a line to the host's log. Called only from inside game_mod_pump. */
    void (*log)(const char *line);
    /* Attaches pythonnet to the host's CLR and returns GAME_MOD_OK. Called once, on the
     * start-up thread. Null in a host without a CLR, which gives the next three instead. */
    int32_t (*attach_clr)(void);
    /* These are called only from inside game_mod_pump, and must not block.
     *
     * observe gives what the player sees, as JSON (see docs/guides/engines.md) that stays valid until
     * the next call, or null if the game cannot be read now. It never changes the game. */
    const char *(*observe)(void);
    /* Gives the game the input for an action that observe listed in this frame. GAME_MOD_OK says
     * that it was taken, and GAME_MOD_DECLINED that the game was certainly not touched. */
    int32_t (*submit)(const char *action_id);
    /* Called once a frame about the latest action. It returns GAME_MOD_PENDING until the action has
     * been carried out, and then GAME_MOD_OK. Any other result of submit or poll makes the outcome
     * unknown. */
    int32_t (*poll)(void);
} game_mod_host;

/* Gives the descriptor that the library demands of game_mod_host, for the host to check. */
int32_t game_mod_describe(game_mod_descriptor *descriptor);

/* Checks the table, starts Python on a background thread and returns at once. The calling
 * thread becomes the game thread. A refused table leaves the library free to be started;
 * once a start is accepted there is no second one, not even after a stop. */
int32_t game_mod_start(const game_mod_host *host);

/* Runs one frame's share of work. Call it once a frame, on the game thread. It is also how a
 * host learns that the background start failed. */
int32_t game_mod_pump(void);

/* Stops admission and answers what was accepted, within a second. Python stays loaded.
 * Any thread may call it, any number of times. */
int32_t game_mod_stop(void);

/* Copies the reason for the latest negative result, as "code: cause. Remedy.", cut to fit and
 * terminated. Returns the whole length in bytes, without the terminator; zero if there is none. */
uint32_t game_mod_last_error(char *buffer, uint32_t capacity);

/* The rest is between the library and game_mod.ingame.embed. Hosts do not use it. */

#define GAME_MOD_AGAIN 4 /* from the runtime's pump: there is work for the next frame too */

/* Who wants the GIL. These are hints: a stale value costs time, and nothing else. */
typedef struct game_mod_turn {
    volatile int32_t frame_wants;
    volatile int32_t io_has;
} game_mod_turn;

enum game_mod_verdict { GAME_MOD_OFF_DUTY, GAME_MOD_UNCHANGED, GAME_MOD_NEEDS_PUMP };

/* Looks at the game in a frame that does not enter Python, and returns a game_mod_verdict.
 * Unless `must_look` is set, it looks only while Python has asked it to. */
typedef int32_t (*game_mod_sentry)(int32_t must_look);

/* What the library gives to Python. */
typedef struct game_mod_library {
    game_mod_descriptor descriptor;
    const game_mod_host *host;
    void (*wake)(void);               /* makes the next pump enter Python */
    double (*pump_seconds)(void);     /* time in this pump, the wait for the GIL included */
    double (*frame_seconds)(void);    /* time since the latest pump, idle or not; any thread */
    void (*set_error)(const char *text);
    void (*set_sentry)(game_mod_sentry sentry); /* during the start */
    game_mod_turn *turn;
} game_mod_library;

/* What Python gives to the library. */
typedef struct game_mod_runtime {
    game_mod_descriptor descriptor;
    int32_t (*start)(void);
    int32_t (*pump)(void);
    int32_t (*stop)(void);
} game_mod_runtime;

#ifdef __cplusplus
}
#endif

#endif
