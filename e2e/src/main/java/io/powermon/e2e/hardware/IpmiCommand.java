package io.powermon.e2e.hardware;

import java.util.List;
import java.util.stream.IntStream;

/** A request as it reaches the BMC. */
public record IpmiCommand(int controller, int channel, int lun, int netFn, int command, List<Integer> data) {
    static IpmiCommand of(int controller, int channel, int lun, int netFn, int command, byte[] data) {
        return new IpmiCommand(
                controller,
                channel,
                lun,
                netFn,
                command,
                IntStream.range(0, data.length).mapToObj(i -> data[i] & 0xFF).toList());
    }

    /** The network function and the command, as in {@code 0x2C02}. */
    public int code() {
        return (netFn << 8) | command;
    }

    int u16(int offset) {
        return data.get(offset) | (data.get(offset + 1) << 8);
    }
}
