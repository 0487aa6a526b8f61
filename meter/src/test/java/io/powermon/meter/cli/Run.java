package io.powermon.meter.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;

/** A call of the command line, in this process. */
public record Run(int status, String out, String err) {
    public static Run of(String words) {
        var out = new StringWriter();
        var err = new StringWriter();
        int status = MeterCommand.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(words.strip().split(" ", -1));
        return new Run(status, out.toString(), err.toString());
    }

    public static Run read(Path credentials, String options) {
        return of("read --credentials " + credentials + " " + options);
    }

    /** Returns the capture's file. */
    public static Path capture(Path credentials, String options) throws IOException {
        Run run = of("capture --credentials " + credentials + " " + options);
        assertThat(run.err).isEmpty();
        return Files.writeString(credentials.resolve(".capture.json"), run.out);
    }

    public static Run replay(Path capture) {
        return of("read --output json --replay " + capture);
    }

    public JsonNode json() throws IOException {
        return new ObjectMapper().readTree(out);
    }
}
