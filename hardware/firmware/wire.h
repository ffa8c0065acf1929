/* Frames over the UART. Nothing here waits, so the sensors are never left unread. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

struct message {
    uint8_t type, size;
    const void *fields;
};

void wire_start(void);
bool wire_ready(void);

/* Only when wire_ready(). */
void wire_send(uint8_t type, const void *fields, uint8_t size);

/* The next valid frame, if one has come. Its fields last until the next call. */
bool wire_receive(struct message *message);
