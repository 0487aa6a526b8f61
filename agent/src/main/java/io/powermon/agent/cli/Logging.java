package io.powermon.agent.cli;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.powermon.api.Api;
import io.powermon.energy.Printable;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Optional;
import java.util.logging.ConsoleHandler;
import java.util.logging.Formatter;
import java.util.logging.Level;
import java.util.logging.LogRecord;

/**
 * Writes each log message as one line of text or JSON, on stderr. Logback's JSON encoder took 4 MiB more than this with
 * the agent's JVM options, which every node would pay.
 */
final class Logging {
    /** Held, because java.util.logging forgets the level of a logger that nobody holds. */
    private static final java.util.logging.Logger OWN = java.util.logging.Logger.getLogger("io.powermon");

    enum Threshold {
        debug(Level.FINE),
        info(Level.INFO),
        warn(Level.WARNING),
        error(Level.SEVERE);

        @SuppressWarnings("ImmutableEnumChecker") // a Level never changes
        private final Level level;

        Threshold(Level level) {
            this.level = level;
        }
    }

    private Logging() {}

    static void configure(Threshold threshold, OutputFormat format) {
        var handler = new ConsoleHandler();
        handler.setLevel(Level.ALL);
        handler.setFormatter(new Formatter() {
            @Override
            public String format(LogRecord entry) {
                return (format == OutputFormat.json ? json(entry) : text(entry)) + "\n";
            }
        });
        var root = java.util.logging.Logger.getLogger("");
        Arrays.stream(root.getHandlers()).forEach(root::removeHandler);
        root.addHandler(handler);
        // The JDK's own debug output would include the token.
        root.setLevel(Level.WARNING);
        OWN.setLevel(threshold.level);
    }

    private static String text(LogRecord entry) {
        return String.join(
                        " ",
                        Api.timestamp(entry.getInstant()),
                        entry.getLevel().getName(),
                        Printable.of(String.valueOf(entry.getMessage()), 1000))
                + stackTrace(entry).map(trace -> "\n" + trace).orElse("");
    }

    private static String json(LogRecord entry) {
        var line = JsonNodeFactory.instance
                .objectNode()
                .put("timestamp", entry.getInstant().toString())
                .put("level", entry.getLevel().getName())
                .put("loggerName", entry.getLoggerName())
                .put("message", entry.getMessage());
        stackTrace(entry).ifPresent(trace -> line.put("stackTrace", trace));
        return line.toString();
    }

    private static Optional<String> stackTrace(LogRecord entry) {
        return Optional.ofNullable(entry.getThrown()).map(thrown -> {
            var trace = new StringWriter();
            thrown.printStackTrace(new PrintWriter(trace));
            return trace.toString();
        });
    }
}
