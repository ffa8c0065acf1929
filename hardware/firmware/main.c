/* The dealing box: an Arduino Nano that senses each card leave, and reports it to the Pi. */
#include <avr/interrupt.h>
#include <avr/sleep.h>
#include <avr/wdt.h>
#include <util/atomic.h>

#include "lever.h"
#include "outbox.h"
#include "sensors.h"
#include "wire.h"

static volatile uint8_t ticks_ms;

ISR(TIMER0_COMPA_vect)
{
    ticks_ms++;
}

/* Many Nanos have a bootloader that loops for ever after a watchdog reset. So the watchdog first
 * interrupts, and the firmware restarts itself; the reset follows only if interrupts are off. */
ISR(WDT_vect, ISR_NAKED)
{
    __asm__ volatile("jmp 0");
}

static void start_watchdog(void)
{
    wdt_reset();
    MCUSR = 0;
    WDTCSR = _BV(WDCE) | _BV(WDE);
    WDTCSR = _BV(WDIE) | _BV(WDE) | WDTO_250MS;
}

static void start_ticks(void)
{
    TCCR0A = _BV(WGM01);
    OCR0A = F_CPU / 64 / 1000 - 1;
    TCCR0B = _BV(CS01) | _BV(CS00);
    TIMSK0 = _BV(OCIE0A);
}

static uint8_t await_tick(void)
{
    while (!ticks_ms)
        sleep_mode();
    uint8_t elapsed_ms;
    ATOMIC_BLOCK(ATOMIC_FORCEON) {
        elapsed_ms = ticks_ms;
        ticks_ms = 0;
    }
    return elapsed_ms;
}

/* A passage begins at the inner beam and ends when both are clear. The beam that clears last
 * tells which way the card went. If they clear together, it went out too fast to be sure of. */
static void follow_slit(uint8_t inputs)
{
    static uint8_t last_covered; /* 0 between passages */
    uint8_t covered = inputs & (INNER_COVERED | OUTER_COVERED);

    if (!last_covered) {
        if (!(covered & INNER_COVERED))
            return;
        lever_begin_passage();
        outbox_add((struct event){.kind = SLIT_ENTERED});
    } else if (!covered && last_covered == INNER_COVERED) {
        outbox_add((struct event){.kind = PUSHED_BACK});
    } else if (!covered) {
        struct event pull = lever_judge_pull();
        if (last_covered != OUTER_COVERED && pull.thickness == ONE)
            pull.thickness = UNSURE;
        outbox_add(pull);
    }
    last_covered = covered;
}

static void listen(void)
{
    struct message message;
    if (!wire_receive(&message))
        return;
    if (message.type == ACKNOWLEDGE && message.size == sizeof(struct acknowledge))
        outbox_acknowledge(message.fields);
    else if (message.type == CALIBRATE && message.size == sizeof(struct calibration))
        lever_calibrate(message.fields);
}

static void speak(uint8_t elapsed_ms, uint8_t inputs)
{
    static int16_t heartbeat_due_ms;
    heartbeat_due_ms -= elapsed_ms;
    if (!wire_ready())
        return;

    struct report report;
    if (heartbeat_due_ms <= 0) {
        heartbeat_due_ms = HEARTBEAT_MS;
        struct heartbeat heartbeat = {.inputs = inputs};
        outbox_describe(&heartbeat);
        lever_describe(&heartbeat);
        wire_send(HEARTBEAT, &heartbeat, sizeof heartbeat);
        outbox_resend();
    } else if (outbox_next_unsent(&report)) {
        wire_send(REPORT, &report, sizeof report);
    }
}

int main(void)
{
    start_watchdog();
    sensors_start();
    lever_start(sensors_lever_counts());
    /* At power-up an open lid is reported, but a pack that was already in is not a new pack. */
    outbox_start(sensors_inputs() & PACK_IN);
    outbox_add((struct event){.kind = BOOTED});
    wire_start();
    start_ticks();
    sei();

    for (;;) {
        uint8_t elapsed_ms = await_tick(), inputs = sensors_inputs();
        outbox_advance(elapsed_ms);
        follow_slit(inputs);
        lever_sample(sensors_lever_counts(), inputs);
        outbox_follow(inputs);
        listen();
        speak(elapsed_ms, inputs);
        wdt_reset();
    }
}
