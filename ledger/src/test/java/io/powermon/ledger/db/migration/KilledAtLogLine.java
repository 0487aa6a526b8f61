package io.powermon.ledger.db.migration;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.powermon.ledger.db.Database;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Optional;
import org.slf4j.ILoggerFactory;
import org.slf4j.event.EventRecordingLogger;
import org.slf4j.event.SubstituteLoggingEvent;
import org.slf4j.helpers.MessageFormatter;
import org.slf4j.helpers.NOP_FallbackServiceProvider;
import org.slf4j.helpers.SubstituteLogger;

/** Opens a ledger in a process of its own, which dies with no clean-up when it logs a line that ends as given. */
public final class KilledAtLogLine extends NOP_FallbackServiceProvider {
    private static final int KILLED = 9;

    static void open(Map<String, String> database, String words) throws Exception {
        var builder = new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1",
                "-Dslf4j.provider=" + KilledAtLogLine.class.getName(),
                "-Dwords=" + words,
                "-cp",
                System.getProperty("java.class.path"),
                KilledAtLogLine.class.getName());
        builder.environment().putAll(database);
        Process process = builder.redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as("at \"%s\": %s", words, output).isEqualTo(KILLED);
    }

    public static void main(String[] none) {
        Map<String, String> variables = System.getenv();
        Database.configured(
                        Optional.ofNullable(variables.get("POWERMON_LEDGER_URL")),
                        Optional.ofNullable(variables.get("POWERMON_LEDGER_FOLDER"))
                                .map(Path::of),
                        variables)
                .orElseThrow()
                .snapshot()
                .close();
    }

    @Override
    public ILoggerFactory getLoggerFactory() {
        return name -> new EventRecordingLogger(new SubstituteLogger(name, null, true), new ArrayDeque<>() {
            @Override
            public boolean add(SubstituteLoggingEvent event) {
                if (String.valueOf(MessageFormatter.basicArrayFormat(event.getMessage(), event.getArgumentArray()))
                        .matches(".*" + System.getProperty("words"))) {
                    Runtime.getRuntime().halt(KILLED);
                }
                return true;
            }
        });
    }
}
