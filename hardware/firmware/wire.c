#include "wire.h"

#include <avr/interrupt.h>
#include <string.h>

#include "protocol.h"

#define BAUD 57600
#include <util/setbaud.h>

#define END 0xC0
#define ESCAPE 0xDB
#define ESCAPED_END 0xDC
#define ESCAPED_ESCAPE 0xDD

#define HEADER_BYTES 2
#define CRC_BYTES 4
#define MAX_BODY_BYTES (32 + CRC_BYTES)
#define RING_BYTES 64

static volatile uint8_t sending[2 * MAX_BODY_BYTES + 2], sending_size, sent;
static volatile uint8_t ring[RING_BYTES], ring_in, ring_out;

ISR(USART_UDRE_vect)
{
    UDR0 = sending[sent++];
    if (sent == sending_size)
        UCSR0B &= ~_BV(UDRIE0);
}

/* A byte that finds the ring full is dropped. That corrupts a frame, which the Pi sends again. */
ISR(USART_RX_vect)
{
    uint8_t byte = UDR0, next = (ring_in + 1) % RING_BYTES;
    if (next != ring_out) {
        ring[ring_in] = byte;
        ring_in = next;
    }
}

static uint32_t crc32(const uint8_t *bytes, uint8_t size)
{
    uint32_t crc = UINT32_MAX;
    while (size--) {
        crc ^= *bytes++;
        for (uint8_t bit = 0; bit < 8; bit++)
            crc = crc & 1 ? crc >> 1 ^ 0xEDB88320 : crc >> 1;
    }
    return ~crc;
}

void wire_start(void)
{
    UCSR0A = USE_2X << U2X0;
    UBRR0H = UBRRH_VALUE;
    UBRR0L = UBRRL_VALUE;
    UCSR0C = _BV(UCSZ01) | _BV(UCSZ00);
    UCSR0B = _BV(RXEN0) | _BV(TXEN0) | _BV(RXCIE0);
}

bool wire_ready(void)
{
    return sent == sending_size;
}

void wire_send(uint8_t type, const void *fields, uint8_t size)
{
    uint8_t body[MAX_BODY_BYTES] = {PROTOCOL_VERSION, type};
    memcpy(body + HEADER_BYTES, fields, size);
    size += HEADER_BYTES;
    uint32_t crc = crc32(body, size);
    memcpy(body + size, &crc, CRC_BYTES);
    size += CRC_BYTES;

    uint8_t length = 0;
    sending[length++] = END;
    for (uint8_t i = 0; i < size; i++) {
        uint8_t byte = body[i];
        if (byte == END || byte == ESCAPE) {
            sending[length++] = ESCAPE;
            byte = byte == END ? ESCAPED_END : ESCAPED_ESCAPE;
        }
        sending[length++] = byte;
    }
    sending[length++] = END;
    sent = 0;
    sending_size = length;
    UCSR0B |= _BV(UDRIE0);
}

static bool unpack(const uint8_t *body, uint8_t size, struct message *message)
{
    if (size < HEADER_BYTES + CRC_BYTES || size > MAX_BODY_BYTES || body[0] != PROTOCOL_VERSION)
        return false;
    size -= CRC_BYTES;
    uint32_t crc = crc32(body, size);
    *message = (struct message){body[1], size - HEADER_BYTES, body + HEADER_BYTES};
    return memcmp(body + size, &crc, CRC_BYTES) == 0;
}

bool wire_receive(struct message *message)
{
    /* One byte past the limit is kept, so that an overlong frame stays overlong. */
    static uint8_t body[MAX_BODY_BYTES + 1], size;
    static bool escaped;

    while (ring_out != ring_in) {
        uint8_t byte = ring[ring_out];
        ring_out = (ring_out + 1) % RING_BYTES;
        bool was_escaped = escaped;
        escaped = byte == ESCAPE;
        if (byte == END) {
            uint8_t finished = size;
            size = 0;
            if (unpack(body, finished, message))
                return true;
        } else if (!escaped && size < sizeof body) {
            body[size++] = !was_escaped ? byte : byte == ESCAPED_END ? END : ESCAPE;
        }
    }
    return false;
}
