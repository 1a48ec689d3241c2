/* Finishes the work of open devices when the process exits. Drivers destroy their static objects
 * during exit(), and crash if their threads, or Weft's, are still running commands. */
#ifndef WEFT_CORE_EXIT_H
#define WEFT_CORE_EXIT_H

#include <weft/weft.h>

/* A device's place in the list of open devices. Zero is an entry that is in no list. */
typedef struct wf_exit_entry {
    weft_device *device;
    struct wf_exit_entry *next;
} wf_exit_entry;

void wf_exit_register(wf_exit_entry *entry, weft_device *device);
void wf_exit_unregister(wf_exit_entry *entry);

#endif
