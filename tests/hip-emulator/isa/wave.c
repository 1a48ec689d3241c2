#include "isa/wave.h"

#include <stdarg.h>
#include <stdio.h>

void run_wave(wave *self, unsigned limit) {
    for (; limit > 0 && self->state == WAVE_RUNNING; limit--) {
        const instruction *in = self->next++;
        in->execute(self, in);
    }
}

void fault(wave *self, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    machine *shared = self->machine;
    bool started = self->next > shared->program->instructions;
    snprintf(shared->fault, sizeof shared->fault, "%s, in `%s`", cause,
             started ? self->next[-1].text : "the kernel's descriptor");
    longjmp(shared->on_fault, 1);
}

void set_mode(wave *self, u32 mode) {
    if (mode & MODE_ROUNDING) {
        fault(self, "only rounding to nearest is emulated");
    }
    self->mode = mode;
}
