package io.powermon.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code read --replay} on captures that were edited, damaged or saved in another way. */
class ReplayCommandTest {
    private static final int ROUNDS = Boolean.getBoolean("soak") ? 20_000 : 400;

    /** DCMI, two supplies, RAPL and two NVIDIA GPUs. */
    private static String capture;

    @TempDir
    Path folder;

    private record Result(int exitCode, String out, String err) {}

    @BeforeAll
    static void load() throws IOException {
        capture = Files.readString(Path.of("../captures/simulated-gpu-server.1200W.450W-gpus.json"));
    }

    private Result replay(byte[] content, String... options) throws IOException {
        Path file = Files.write(folder.resolve("capture.json"), content);
        var out = new StringWriter();
        var err = new StringWriter();
        int exitCode = AgentCommand.commandLine()
                .setOut(new PrintWriter(out))
                .setErr(new PrintWriter(err))
                .execute(Stream.concat(Stream.of("read", "--replay", file.toString()), Stream.of(options))
                        .toArray(String[]::new));
        return new Result(exitCode, out.toString(), err.toString());
    }

    private Result replay(String content, String... options) throws IOException {
        return replay(content.getBytes(UTF_8), options);
    }

    @Test
    void howItWasSavedMakesNoDifference() throws IOException {
        Result clean = replay(capture);
        String onWindows = "\uFEFF" + capture.replace("\n", "\r\n");

        assertThat(clean.out).contains("1200.0 W from dcmi");
        assertThat(replay(onWindows)).isEqualTo(clean);
        assertThat(replay(onWindows.getBytes(UTF_16LE))).isEqualTo(clean);
    }

    @Test
    void anOptionReplacesTheCapturesOwn() throws IOException {
        Result result = replay(capture, "--ipmi-mode", "Sensors", "--samples", "1", "--output", "json");

        assertThat(result.out).hasLineCount(1).startsWith("{\"watts\":1180,").contains("\"source\":\"sensors\"");
    }

    @Test
    void aQuestionWithNoAnswerIsNamedAndGivesNoFigure() throws IOException {
        Result result = replay(capture, "--ipmi-mode", "Xcc", "--rapl-mode", "Disabled");

        assertThat(result.exitCode).isEqualTo(1);
        assertThat(result.out).containsPattern("xcc +Failing +- +the capture cannot answer: ipmi");
        assertThat(result.err).contains("the capture cannot answer: ipmi 20/0/0 3a 32 0402000000");
    }

    @Test
    void aCallThatHungLeavesEveryGpuWithoutAReading() throws IOException {
        int last = capture.lastIndexOf("\"answer\"", capture.indexOf('\n', capture.lastIndexOf("TotalEnergy")));

        Result result = replay(capture.substring(0, last) + "\"fault\":\"Hung\"," + capture.substring(last));

        assertThat(result.out).containsOnlyOnce("W from 2 of 2 GPUs").containsOnlyOnce("No GPU has a reading");
        assertThat(result.err).isEmpty();
    }

    @Test
    void aCaptureThatCannotBeWrittenIsAnError() {
        var full = new PrintWriter(new StringWriter());
        full.close();
        var err = new StringWriter();

        int exitCode = AgentCommand.commandLine()
                .setOut(full)
                .setErr(new PrintWriter(err))
                .execute("capture", "--samples", "1", "--host-root", folder.toString());

        assertThat(exitCode).isEqualTo(2);
        assertThat(err.toString()).contains("cannot write the capture");
    }

    @Test
    void itNeverFallsBackOnThisMachinesFiles() throws IOException {
        Result result = replay(capture.replace("/proc/cpuinfo", "/proc/other"));

        assertThat(result.err).contains("the capture cannot answer: read /proc/cpuinfo");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            (?s).*                 | ''                    | it is empty
            (?s).+                 | null                  | it is no capture
            (?s).+                 | Defaulted container   | damaged at line 1
            (?s).{40}$             | ''                    | cut off or damaged at line
            "format":1             | "format":2            | it has format 2, and this version reads format 1
            powermon-agent         | powermon-meter        | a capture of powermon-meter, not of powermon-agent
            "rounds"               | "other"               | lacks its options or its rounds
            "question":"[^"]*"     | "question":null       | exchange 1 lacks its question
            "nanos":0,             | "nanos":-5,           | times are out of order
            "--samples":"\\d+"     | "--samples":"0"       | --samples must be from 1
            "--samples"            | "--colour"            | Unknown option
            """)
    void aDamagedCaptureIsRefusedWithItsCause(String pattern, String replacement, String message) throws IOException {
        Result result = replay(capture.replaceFirst(pattern, replacement));

        assertThat(result.exitCode).isEqualTo(2);
        assertThat(result.err).hasLineCount(1).contains("cannot replay", message);
    }

    @Test
    void aLargeFileIsRefused() throws IOException {
        assertThat(replay(capture + " ".repeat(4 << 20)).err).contains("limit of 4 MiB");
    }

    @Test
    void noMutationCrashesItOrPrintsAControlCharacter() throws IOException {
        var random = new Random(28);
        List<MatchResult> values = Pattern.compile("(?<=:)(\"([^\"\\\\]|\\\\.){0,300}\"|\\d+)")
                .matcher(capture)
                .results()
                .toList();
        List<String> odd = List.of(
                "null",
                "[]",
                "{}",
                "-1",
                "1e99",
                "9223372036854775807",
                "\"\"",
                "\"\\u001b[2J\\u0000\"",
                "\"../..\"",
                "\"0 ffffffffffffffff\"",
                "\"0 " + "ab".repeat(500) + "\"",
                "\"c5\"",
                "\"x\",\"fault\":\"Busy DEVICE\"",
                "\"x\",\"fault\":\"Working SOURCE\"",
                "\"x\",\"fault\":\"a b\"",
                "\"-9223372036854775808\"");
        List<Integer> exitCodes = new ArrayList<>();
        for (int round = 0; round < ROUNDS; round++) {
            MatchResult value = values.get(random.nextInt(values.size()));
            String other = random.nextBoolean()
                    ? odd.get(random.nextInt(odd.size()))
                    : values.get(random.nextInt(values.size())).group();
            byte[] mutated =
                    (capture.substring(0, value.start()) + other + capture.substring(value.end())).getBytes(UTF_8);
            if (round % 4 == 0) {
                mutated[random.nextInt(mutated.length)] = (byte) random.nextInt(256);
            }

            Result result = replay(mutated);

            assertThat(result.exitCode).as("round %d: %s", round, result.err).isBetween(0, 2);
            assertThat(result.out + result.err).doesNotContainPattern("[\\p{C}&&[^\\n]]");
            exitCodes.add(result.exitCode);
        }
        assertThat(exitCodes).filteredOn(code -> code == 0).hasSizeGreaterThan(ROUNDS / 3);
    }
}
