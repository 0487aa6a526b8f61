package io.powermon.agent.metrics.http;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the bytes of a request into those of its reply. It reads only the method and the path, and compares them with
 * fixed names. Anyone in the cluster can reach it and it runs as root, so {@code RouterFuzzTest} covers it.
 */
record Router(Map<String, Supplier<Response>> routes) {
    static final int MAX_REQUEST_BYTES = 8192;

    /** Possessive, so that no request makes it backtrack. */
    private static final Pattern REQUEST_LINE = Pattern.compile("(\\S++) ([^?\\s]++)\\S*+ HTTP/1\\.[01]\r?\n");

    /** Null until the request is whole. */
    @Nullable
    ByteBuffer answer(String received) {
        if (!received.contains("\r\n\r\n") && !received.contains("\n\n")) {
            return received.length() < MAX_REQUEST_BYTES
                    ? null
                    : Response.text(431, "a request may have " + MAX_REQUEST_BYTES + " bytes")
                            .encode(true);
        }
        Matcher line = REQUEST_LINE.matcher(received);
        if (!line.lookingAt()) {
            return Response.text(400, "not an HTTP request").encode(true);
        }
        boolean head = line.group(1).equals("HEAD");
        if (!head && !line.group(1).equals("GET")) {
            return Response.text(405, "only GET and HEAD are served").encode(true);
        }
        Supplier<Response> route = routes.get(line.group(2));
        return (route == null ? Response.text(404, "try " + new TreeSet<>(routes.keySet())) : route.get())
                .encode(!head);
    }
}
