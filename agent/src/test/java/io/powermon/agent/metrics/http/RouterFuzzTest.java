package io.powermon.agent.metrics.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

class RouterFuzzTest {
    private static final List<String> PIECES = List.of(
            "GET",
            "HEAD",
            "POST",
            " ",
            " ",
            "/livez",
            "/",
            "?",
            "..",
            "%00",
            "\0",
            "\u00ff",
            "\u0085",
            "\t",
            " HTTP/1.1",
            " HTTP/1.0",
            "HTTP/2",
            "\r",
            "\n",
            "\r\n",
            "\r\n\r\n",
            "Content-Length: -1",
            "<marker>",
            "x".repeat(4000));

    private final Router router = new Router(Map.of("/livez", () -> Response.text(200, "ok")));

    @Test
    void anyBytesGetAWellFormedReplyThatRepeatsNoneOfThem() {
        var random = new Random(1);
        Set<String> statuses = new TreeSet<>();
        for (int round = Integer.getInteger("fuzz.rounds", 20_000); round > 0; round--) {
            String request = mutated(random);
            ByteBuffer bytes = router.answer(request);
            if (bytes == null) {
                assertThat(request).hasSizeLessThan(Router.MAX_REQUEST_BYTES).doesNotContain("\r\n\r\n");
                continue;
            }
            String[] reply = ISO_8859_1.decode(bytes).toString().split("\r\n\r\n", 2);
            String status = reply[0].substring(9, 12);
            statuses.add(status);

            assertThat(reply[0] + reply[1]).startsWith("HTTP/1.1 ").doesNotContain("marker", "xxx");
            assertThat(status.equals("200")).as(request).isEqualTo(asksForLivez(request) && !status.equals("431"));
            if (!request.startsWith("HEAD ")) {
                assertThat(reply[0]).contains("Content-Length: " + reply[1].length() + "\r\n");
            }
        }
        assertThat(statuses).containsExactly("200", "400", "404", "405", "431");
    }

    private static String mutated(Random random) {
        var request = new StringBuilder("GET /livez?a=b HTTP/1.1\r\nHost: x\r\n\r\n");
        for (int edit = random.nextInt(6); edit > 0; edit--) {
            int at = random.nextInt(request.length() + 1);
            String piece = random.nextInt(4) == 0
                    ? String.valueOf((char) random.nextInt(256))
                    : PIECES.get(random.nextInt(PIECES.size()));
            request.replace(at, at + random.nextInt(5), piece);
        }
        return request.substring(0, Math.min(request.length(), Router.MAX_REQUEST_BYTES));
    }

    /** A second reading of the request line, by splitting it. */
    private static boolean asksForLivez(String request) {
        String[] words = request.split("\r?\n", 2)[0].split(" ", -1);
        return words.length == 3
                && Set.of("GET", "HEAD").contains(words[0])
                && words[1].matches("/livez(\\?\\S*)?")
                && Set.of("HTTP/1.0", "HTTP/1.1").contains(words[2]);
    }
}
