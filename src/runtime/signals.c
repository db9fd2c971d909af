#include "runtime/signals.h"

#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How many of the loaded objects, which are listed oldest first, are the program's. */
static atomic_int own_objects;

struct search {
    uintptr_t address;
    int passed;
};

static int holds_address(struct dl_phdr_info *object, size_t bytes, void *context)
{
    (void)bytes;
    struct search *search = context;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return 1;
    }
    search->passed++;
    return 0;
}

void signals_note_libraries(void)
{
    struct search search = {0};
    dl_iterate_phdr(holds_address, &search);
    atomic_compare_exchange_strong(&own_objects, &(int){0}, search.passed);
}

static bool is_foreign(const struct sigaction *action)
{
    struct search search = {(uintptr_t)action->sa_handler, 0};
    return dl_iterate_phdr(holds_address, &search) && search.passed >= atomic_load(&own_objects);
}

void signals_save(struct signal_state *state)
{
    for (int number = 1; number < CLASSIC_SIGNALS; number++)
        sigaction(number, NULL, &state->actions[number]);
    sigaltstack(NULL, &state->stack);
}

void signals_restore(const struct signal_state *state)
{
    for (int number = 1; number < CLASSIC_SIGNALS; number++) {
        struct sigaction now;
        if (sigaction(number, NULL, &now) == 0 && is_foreign(&now) &&
            !is_foreign(&state->actions[number]))
            sigaction(number, &state->actions[number], NULL);
    }
    sigaltstack(&state->stack, NULL);
}

/* Every sanitizer has it, and handles crashes. */
// NOLINTNEXTLINE(*-reserved-identifier)
void __sanitizer_print_stack_trace(void) __attribute__((weak));

bool signals_are_handled(void)
{
    for (int number = 1; number <= SIGRTMAX; number++) {
        struct sigaction action;
        bool is_crash = number == SIGSEGV || number == SIGBUS || number == SIGFPE;
        if (!(is_crash && __sanitizer_print_stack_trace) && sigaction(number, NULL, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN && !is_foreign(&action))
            return true;
    }
    return false;
}
