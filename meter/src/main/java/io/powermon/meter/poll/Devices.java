package io.powermon.meter.poll;

import io.powermon.energy.MonotonicClock;
import io.powermon.meter.device.DeviceAddress;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.redfish.Limits;
import io.powermon.meter.redfish.RedfishReader;
import io.powermon.meter.redfish.RedfishTarget;
import io.powermon.meter.secret.Resolver;
import io.powermon.meter.snmp.SnmpReader;
import io.powermon.meter.snmp.SnmpTarget;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;

/** Makes the probes of one process, and sees that those with the same IP address and port share one {@link Device}. */
public final class Devices {
    final Resolver resolver;
    final Limits limits;
    final MonotonicClock clock;

    private final Duration snmpTimeout;
    private final Map<InetSocketAddress, Device> devices = new HashMap<>();
    private final Map<Device, Integer> users = new HashMap<>();

    public Devices() {
        this(Resolver.SYSTEM, Limits.USUAL, SnmpReader.USUAL_TIMEOUT, MonotonicClock.SYSTEM);
    }

    public Devices(Resolver resolver, Limits limits, Duration snmpTimeout, MonotonicClock clock) {
        this.resolver = resolver;
        this.limits = limits;
        this.snmpTimeout = snmpTimeout;
        this.clock = clock;
    }

    public Probe redfish(String address, RedfishTarget target) throws MeterFault {
        var reader = new RedfishReader(target, limits, clock);
        return redfish(address, reader::read);
    }

    public Probe redfish(String address, Probe.Reader reader) throws MeterFault {
        return new Probe(this, DeviceAddress.parse(address, 443), reader);
    }

    public Probe snmp(String address, SnmpTarget target) throws MeterFault {
        var reader = new SnmpReader(target, snmpTimeout);
        return snmp(address, (device, session, mayBeOff) -> reader.read(device));
    }

    public Probe snmp(String address, Probe.Reader reader) throws MeterFault {
        return new Probe(this, DeviceAddress.parse(address, 161), reader);
    }

    synchronized Device acquire(InetSocketAddress socket) {
        Device device = devices.computeIfAbsent(socket, unused -> new Device(clock));
        users.merge(device, 1, Integer::sum);
        return device;
    }

    /** Returns whether that was its last user. */
    synchronized boolean release(Device device) {
        return users.compute(device, (unused, count) -> count == null || count == 1 ? null : count - 1) == null;
    }

    /** A refusal outlives its probes, so that editing an address back and forth earns no further login. */
    public synchronized void forgetUnused() {
        devices.values().removeIf(device -> !users.containsKey(device) && !device.hasRefusals());
    }
}
