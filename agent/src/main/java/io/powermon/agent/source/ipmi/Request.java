package io.powermon.agent.source.ipmi;

/** An IPMI request. The constructor is private, so these factories are the allow-list: each one only reads. */
public final class Request {
    static final int DCMI = 0xDC;

    private final String name;
    private final Address to;
    private final int netFn;
    private final int command;
    private final byte[] data;

    /** A controller and one of its logical units. The driver bridges requests to any but the BMC. */
    public record Address(int controller, int channel, int lun) {
        public static final Address BMC = new Address(0x20, 0, 0);

        public boolean bridged() {
            return controller != BMC.controller;
        }
    }

    private Request(String name, Address to, int netFn, int command, int... data) {
        this.name = name;
        this.to = to;
        this.netFn = netFn;
        this.command = command;
        this.data = new byte[data.length];
        for (int i = 0; i < data.length; i++) {
            this.data[i] = (byte) data[i];
        }
    }

    static Request deviceId() {
        return new Request("Get Device ID", Address.BMC, 0x06, 0x01);
    }

    static Request dcmiAveragingPeriods() {
        return new Request("DCMI Get Capabilities", Address.BMC, 0x2C, 0x01, DCMI, 5);
    }

    static Request dcmiPower() {
        return new Request("DCMI Get Power Reading", Address.BMC, 0x2C, 0x02, DCMI, 1, 0, 0);
    }

    static Request dcmiRollingAverage(int period) {
        return new Request("enhanced DCMI Get Power Reading", Address.BMC, 0x2C, 0x02, DCMI, 2, period, 0);
    }

    /** On another vendor's BMC these bytes may mean anything. */
    static Request xccEnergy() {
        return new Request("Lenovo's energy command", Address.BMC, 0x3A, 0x32, 4, 2, 0, 0, 0);
    }

    public static Request sdrInfo() {
        return new Request("Get SDR Repository Info", Address.BMC, 0x0A, 0x20);
    }

    /** Changes no setting. It is the protocol's way to learn that the repository changed between partial reads. */
    public static Request reserveSdr() {
        return new Request("Reserve SDR Repository", Address.BMC, 0x0A, 0x22);
    }

    public static Request sdr(int reservation, int record, int offset, int count) {
        return new Request(
                "Get SDR", Address.BMC, 0x0A, 0x23, reservation, reservation >> 8, record, record >> 8, offset, count);
    }

    public static Request sensorReading(Address owner, int number, String sensorName) {
        return new Request("Get Sensor Reading of \"" + sensorName + "\"", owner, 0x04, 0x2D, number);
    }

    public String name() {
        return name;
    }

    public Address to() {
        return to;
    }

    public int netFn() {
        return netFn;
    }

    public int command() {
        return command;
    }

    /** How many bytes of a reply can have been asked for. Get SDR's has its code, the next record's id, and the part. */
    public int longestReply() {
        return netFn == 0x0A && command == 0x23 ? 3 + (data[5] & 0xFF) : Integer.MAX_VALUE;
    }

    public byte[] data() {
        return data.clone();
    }
}
