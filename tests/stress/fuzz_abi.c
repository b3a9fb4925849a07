/* Calls the library at random from two threads, and aborts on a result that is not defined.
 *
 *   fuzz LIBPYTHON HOME PATH SEED
 *
 * Every table and buffer is allocated at its exact size, so that the sanitizer sees a step over.
 */
#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "game_mod.h"

enum { CALLS = 4000, FIRST_SOUND_START = 500 };

static char **paths;
static atomic_int accepted;

static void ignore(const char *line) { assert(strlen(line) > 0); }

static int32_t attach(void) { return GAME_MOD_OK; }

static void start(unsigned *dice, bool may_be_sound) {
    game_mod_host sound = {
        {GAME_MOD_ABI_VERSION, sizeof(void *) * 8, {0, 0, 0}, sizeof sound},
        paths[0], paths[1], paths[2], ignore, attach, NULL, NULL, NULL,
    };
    int flaw = rand_r(dice) % (may_be_sound ? 8 : 4);
    size_t size = flaw == 0 ? sizeof sound.descriptor : sizeof sound;
    size_t spoilt = (size_t)rand_r(dice) % sizeof sound.descriptor;
    if (flaw == 0) ((unsigned char *)&sound)[spoilt] ^= (unsigned char)(1 + rand_r(dice) % 255);
    if (flaw == 1) sound.python_home = NULL;
    if (flaw == 2 && spoilt % 2) sound.log = NULL;
    else if (flaw == 2) sound.poll = attach;
    /* Accepted, and failing later with a text that is too long for the error and is not UTF-8. */
    char *nonsense = calloc(9000, 1);
    for (int index = 0; index < 8999; index++) nonsense[index] = (char)(1 + rand_r(dice) % 255);
    if (flaw == 4) sound.python_library = nonsense;
    game_mod_host *table = memcpy(malloc(size), &sound, size);
    int32_t result = game_mod_start(flaw == 3 ? NULL : table);
    free(table);
    free(nonsense);
    if (flaw < 4) assert(result == (flaw == 0 ? GAME_MOD_MISMATCH : GAME_MOD_INVALID_ARGUMENT));
    else if (result == GAME_MOD_OK) assert(atomic_fetch_add(&accepted, 1) == 0);
    else assert(result == GAME_MOD_ALREADY_STARTED);
}

static void read_error(unsigned *dice) {
    uint32_t capacity = (uint32_t)rand_r(dice) % 300;
    char *buffer = malloc(capacity);
    uint32_t length = game_mod_last_error(buffer, capacity);
    assert(capacity == 0 || strlen(buffer) <= length);
    free(buffer);
}

static void *call_at_random(void *seed) {
    unsigned *dice = seed;
    for (int call = 0; call < CALLS; call++) {
        int choice = rand_r(dice) % CALLS;
        int32_t result = choice == 0 ? game_mod_stop() : game_mod_pump();
        assert(result != 0 && result >= GAME_MOD_FAILED && result <= GAME_MOD_STARTING);
        assert(result > 0 || game_mod_last_error(NULL, 0) > 0);
        if (choice % 2) read_error(dice);
        else start(dice, call > FIRST_SOUND_START);
        nanosleep(&(struct timespec){0, 50000}, NULL);
    }
    return NULL;
}

int main(int count, char **arguments) {
    assert(count == 5);
    paths = arguments + 1;
    unsigned seeds[] = {2 * (unsigned)atoi(arguments[4]), 2 * (unsigned)atoi(arguments[4]) + 1};
    pthread_t other;
    pthread_create(&other, NULL, call_at_random, &seeds[0]);
    call_at_random(&seeds[1]);
    pthread_join(other, NULL);
    assert(accepted == 1);
    return EXIT_SUCCESS;
}
