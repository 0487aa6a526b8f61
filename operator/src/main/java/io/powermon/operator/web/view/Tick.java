package io.powermon.operator.web.view;

/** A label on a chart's axis. {@code at} is a percentage. */
public record Tick(String at, String label) {}
