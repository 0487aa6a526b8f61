package io.powermon.energy;

import java.util.regex.Pattern;

/** Makes text from firmware, the kernel or another process safe for a log line, a terminal or the status. */
public final class Printable {
    private static final int MAX_LENGTH = 400;
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

    private Printable() {}

    public static String of(String text) {
        return of(text, MAX_LENGTH);
    }

    public static String of(String text, int maxLength) {
        String cut = text.length() <= maxLength ? text : text.substring(0, maxLength - 3) + "...";
        return UNPRINTABLE.matcher(cut).replaceAll("?");
    }
}
