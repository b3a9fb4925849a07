/* A C host that does what its arguments say, and prints a line for each result.
 *
 *   host LIBPYTHON HOME PATH STEP...
 */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "game_mod.h"

static game_mod_host host;

static void write_log(const char *line) { printf("log %s\n", line); }

/* A game of one screen, in which nothing can be done. */
static const char *observe(void) { return "{\"screen\": \"still\", \"at_rest\": true}"; }

static int32_t submit(const char *id) { return id == NULL ? GAME_MOD_FAILED : GAME_MOD_DECLINED; }

static int32_t poll_action(void) { return GAME_MOD_FAILED; }

static void report(const char *step, int32_t result) {
    char error[512] = "";
    if (result < 0) game_mod_last_error(error, sizeof error);
    printf("%s %d %s\n", step, (int)result, error);
}

static void *pump_elsewhere(void *unused) {
    report("pump-elsewhere", game_mod_pump());
    return unused;
}

static void *stop_elsewhere(void *unused) {
    report("stop-elsewhere", game_mod_stop());
    return unused;
}

static void on_thread(void *(*step)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, step, NULL);
    pthread_join(thread, NULL);
}

static int32_t pump_while(int32_t result) {
    int32_t latest;
    while ((latest = game_mod_pump()) == result) nanosleep(&(struct timespec){0, 1000000}, NULL);
    return latest;
}

static int32_t pump_often(void) {
    for (int frame = 0; frame < 10000; frame++) {
        if (game_mod_pump() != GAME_MOD_IDLE) return 0;
    }
    return GAME_MOD_IDLE;
}

static int is_default(int number) {
    struct sigaction action;
    sigaction(number, NULL, &action);
    return action.sa_handler == SIG_DFL;
}

static void cut_error(void) {
    char buffer[] = "XXXXXXXX";
    uint32_t length = game_mod_last_error(buffer, 6);
    printf("cut-error %d %s|%s\n", length == game_mod_last_error(NULL, 0), buffer, buffer + 6);
}

int main(int count, char **arguments) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    signal(SIGINT, SIG_DFL);
    const game_mod_host sound = {
        {GAME_MOD_ABI_VERSION, sizeof(void *) * 8, {0, 0, 0}, sizeof host},
        arguments[1], arguments[2], arguments[3], write_log, NULL, observe, submit, poll_action,
    };
    host = sound;
    for (int index = 4; index < count; index++) {
        const char *step = arguments[index];
#define ON(name) else if (strcmp(step, name) == 0)
        if (strcmp(step, "start") == 0) report(step, game_mod_start(&host));
        ON("start-null") report(step, game_mod_start(NULL));
        ON("describe-null") report(step, game_mod_describe(NULL));
        ON("pump") report(step, game_mod_pump());
        ON("pump-until-started") report(step, pump_while(GAME_MOD_STARTING));
        ON("pump-until-idle") report(step, pump_while(GAME_MOD_OK));
        ON("pump-until-woken") report(step, pump_while(GAME_MOD_IDLE));
        ON("pump-often") report(step, pump_often());
        ON("pump-elsewhere") on_thread(pump_elsewhere);
        ON("stop") report(step, game_mod_stop());
        ON("stop-elsewhere") on_thread(stop_elsewhere);
        ON("signals") report(step, is_default(SIGINT) && is_default(SIGPIPE));
        ON("cut-error") cut_error();
        ON("wait-for-input") (void)getchar();
        ON("wrong-version") host.descriptor.version = 9;
        ON("wrong-width") host.descriptor.pointer_width = 16;
        ON("wrong-reserved") host.descriptor.reserved[1] = 1;
        ON("wrong-size") host.descriptor.table_size = 12;
        ON("no-log") host.log = NULL;
        ON("no-poll") host.poll = NULL;
        ON("mend") host = sound;
        else return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
