#include "lever.h"

#include <avr/eeprom.h>
#include <stdbool.h>
#include <stdlib.h>

#include "eeprom_map.h"

/* Percentages of one calibrated card. Anything else is unsure. */
#define ONE_FROM 60
#define ONE_TO 135
#define TWO_FROM 165

#define PLATEAU_MS 15 /* so a bounce or spike of up to 7 ms is ignored */
#define SETTLE_MS 30
#define REST_SCALE 32 /* the rest is a running mean over about this many samples */

static union {
    struct calibration values;
    uint32_t word;
} calibration;

static uint16_t latest_counts, scaled_rest;
static uint8_t clear_ms;

static uint16_t plateau[PLATEAU_MS], thickest_counts;
static uint8_t plateau_next;
static bool plateau_full;

static uint16_t rest_counts(void)
{
    return scaled_rest / REST_SCALE;
}

/* Either way up, the magnet gives the same thickness. */
static uint16_t distance(uint16_t counts, uint16_t other_counts)
{
    return abs((int16_t)counts - (int16_t)other_counts);
}

void lever_start(uint16_t counts)
{
    uint32_t stored = eeprom_read_dword(EEPROM_CALIBRATION);
    if (stored == ~eeprom_read_dword(EEPROM_CALIBRATION_INVERTED))
        calibration.word = stored;
    /* A card may be under the lever now, so the calibrated rest is the better start. */
    latest_counts = counts;
    scaled_rest = REST_SCALE * (calibration.word ? calibration.values.rest_counts : counts);
}

void lever_calibrate(const struct calibration *values)
{
    calibration.values = *values;
    eeprom_update_dword(EEPROM_CALIBRATION, calibration.word);
    eeprom_update_dword(EEPROM_CALIBRATION_INVERTED, ~calibration.word);
}

void lever_describe(struct heartbeat *heartbeat)
{
    heartbeat->lever_counts = latest_counts;
    heartbeat->rest_counts = rest_counts();
    heartbeat->calibration = calibration.values;
}

/* The median is above `counts` if most of the plateau is. */
static bool median_above(uint16_t counts)
{
    uint8_t above = 0;
    for (uint8_t i = 0; i < PLATEAU_MS; i++)
        above += plateau[i] > counts;
    return above > PLATEAU_MS / 2;
}

/* The highest running median counts, not the median of the whole passage: otherwise a dealer
 * could hide a second card by lingering where the two do not overlap. */
static void measure(uint16_t counts)
{
    plateau[plateau_next] = distance(counts, rest_counts());
    if (++plateau_next == PLATEAU_MS) {
        plateau_next = 0;
        plateau_full = true;
    }
    if (!plateau_full || !median_above(thickest_counts))
        return;
    uint16_t median = UINT16_MAX;
    for (uint8_t i = 0; i < PLATEAU_MS; i++)
        if (plateau[i] < median && !median_above(plateau[i]))
            median = plateau[i];
    thickest_counts = median;
}

void lever_sample(uint16_t counts, uint8_t inputs)
{
    latest_counts = counts;
    uint8_t beams = inputs & (INNER_COVERED | OUTER_COVERED);
    /* The lever is between the beams, so a card that covers both is under it. */
    if (beams == (INNER_COVERED | OUTER_COVERED))
        measure(counts);
    if (beams)
        clear_ms = 0;
    else if (clear_ms < SETTLE_MS)
        clear_ms++;
    else
        scaled_rest += counts - rest_counts();
}

void lever_begin_passage(void)
{
    thickest_counts = plateau_next = plateau_full = 0;
}

static uint8_t thickness(void)
{
    uint32_t card = calibration.values.card_counts, percent = 100UL * thickest_counts;
    if (!card)
        return UNSURE;
    if (percent >= TWO_FROM * card)
        return TWO;
    /* A shim left under the lever would be zeroed away, and two cards would then measure as one. */
    bool rest_moved = 2 * distance(rest_counts(), calibration.values.rest_counts) > card;
    return !rest_moved && percent >= ONE_FROM * card && percent <= ONE_TO * card ? ONE : UNSURE;
}

struct event lever_judge_pull(void)
{
    return (struct event){PULL, thickness(), thickest_counts};
}
