package io.powermon.agent.metrics.http;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

public record Response(int status, String contentType, String body) {
    public static Response text(int status, String body) {
        return new Response(status, "text/plain; charset=utf-8", body + "\n");
    }

    ByteBuffer encode(boolean withBody) {
        byte[] content = body.getBytes(UTF_8);
        String head = "HTTP/1.1 " + status + (status == 200 ? " OK" : " Error") + "\r\nContent-Type: " + contentType
                + "\r\nContent-Length: " + content.length + "\r\nConnection: close\r\n\r\n";
        ByteBuffer bytes = ByteBuffer.allocate(head.length() + content.length).put(head.getBytes(US_ASCII));
        return (withBody ? bytes.put(content) : bytes).flip();
    }
}
