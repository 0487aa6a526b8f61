package io.powermon.operator.controller.budget.model;

import java.time.Instant;

/** One moment on both clocks. Durations are timed on {@code nanos}, and {@code time} is for dates. */
record Moment(Instant time, long nanos) {}
