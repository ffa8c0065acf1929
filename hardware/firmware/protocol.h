/* The messages of docs/integrators/box-protocol.md. The AVR is little-endian and pads nothing, so each
 * struct is its own wire format. */
#pragma once
#include <stdint.h>

#define PROTOCOL_VERSION 1
#define HEARTBEAT_MS 100

enum message_type { HEARTBEAT = 'H', REPORT = 'R', ACKNOWLEDGE = 'A', CALIBRATE = 'C' };

enum kind {
    BOOTED, SLIT_ENTERED, PULL, PUSHED_BACK, LID_OPENED, LID_CLOSED, EMPTIED, LOADED, OVERFLOW
};

enum thickness { UNMEASURED, ONE, TWO, UNSURE };

enum input { INNER_COVERED = 1, OUTER_COVERED = 2, LID_OPEN = 4, PACK_IN = 8 };

struct calibration {
    uint16_t card_counts; /* 0 until the box is calibrated */
    uint16_t rest_counts;
};

struct heartbeat {
    uint32_t boot, oldest, upcoming;
    uint8_t inputs;
    uint16_t lever_counts, rest_counts;
    struct calibration calibration;
};

struct event {
    uint8_t kind, thickness;
    uint16_t counts;
};

struct report {
    uint32_t boot, oldest, number;
    struct event event;
    uint32_t age_ms;
};

struct acknowledge {
    uint32_t boot, number;
};
