#include "error.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "game_mod.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char text[ERROR_CAPACITY];

int32_t error_set(int32_t result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    pthread_mutex_lock(&lock);
    vsnprintf(text, sizeof text, format, arguments);
    pthread_mutex_unlock(&lock);
    va_end(arguments);
    return result;
}

uint32_t game_mod_last_error(char *buffer, uint32_t capacity) {
    pthread_mutex_lock(&lock);
    size_t length = strlen(text);
    if (buffer != NULL && capacity > 0) {
        size_t kept = length < capacity ? length : capacity - 1;
        /* Never end inside a character: 10xxxxxx continues one. */
        while (kept > 0 && ((unsigned char)text[kept] & 0xC0) == 0x80) kept--;
        memcpy(buffer, text, kept);
        buffer[kept] = '\0';
    }
    pthread_mutex_unlock(&lock);
    return (uint32_t)length;
}
