package io.powermon.operator.web.view;

/** One headline figure, with a note below it. {@code tone} is a CSS class. */
public record Card(String title, String value, String note, String tone) {}
