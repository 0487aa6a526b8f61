package io.powermon.meter.snmp;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** Net-SNMP's agent on loopback, serving fixed values to the community {@code racks}. */
public final class Snmpd implements AutoCloseable {
    private final Process process;
    private final String address;
    private final Path log;

    /** Takes more lines of {@code snmpd.conf} */
    public Snmpd(Path parent, List<String> configuration) throws IOException {
        this(parent, freeAddress(), configuration);
    }

    Snmpd(Path parent, String address, List<String> configuration) throws IOException {
        this.address = address;
        Path folder = Files.createTempDirectory(parent, "snmpd");
        Path file = folder.resolve("test.conf");
        Files.writeString(file, "rocommunity racks 127.0.0.1\n" + String.join("\n", configuration) + "\n");
        log = folder.resolve("log");
        var builder = new ProcessBuilder(
                        "/usr/sbin/snmpd",
                        "-f",
                        "-Lo",
                        "-V",
                        "-Ddumph_recv",
                        "-C",
                        "-c",
                        file.toString(),
                        "-I",
                        "override,vacm_conf,usmConf",
                        "udp:" + address)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        builder.environment().put("SNMP_PERSISTENT_DIR", folder.toString());
        builder.environment().put("MIBS", "");
        process = builder.start();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> !process.isAlive() || Files.readString(log).contains("NET-SNMP version"));
        assertThat(process.isAlive()).as(Files.readString(log)).isTrue();
    }

    private static String freeAddress() throws IOException {
        try (var free = new DatagramSocket(0, InetAddress.getLoopbackAddress())) {
            return "127.0.0.1:" + free.getLocalPort();
        }
    }

    public String address() {
        return address;
    }

    /** How many messages of a version or type it has had, such as {@code SNMPv1} or {@code GETNEXT}. */
    long received(String kind) throws IOException {
        return Files.readAllLines(log).stream()
                .filter(line -> line.contains(" " + kind + " message"))
                .count();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
