package io.powermon.meter.daemon;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.powermon.api.PowerMeterSpec;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.kube.NodeFacts;
import io.powermon.meter.poll.Devices;
import io.powermon.meter.poll.Probe;
import io.powermon.meter.redfish.RedfishTarget;
import io.powermon.meter.snmp.SnmpTarget;
import org.jspecify.annotations.Nullable;

/** Where and how one server or PDU is read, by its PowerMeter and its Node. */
record Endpoint(String secret, Route route) {
    sealed interface Route {
        Probe open(Devices devices) throws MeterFault;
    }

    private record Redfish(String address, RedfishTarget target) implements Route {
        @Override
        public Probe open(Devices devices) throws MeterFault {
            return devices.redfish(address, target);
        }
    }

    private record Snmp(String address, PowerMeterSpec.Snmp values) implements Route {
        @Override
        public Probe open(Devices devices) throws MeterFault {
            String profile = values.oid() == null ? values.profile() : null;
            return devices.snmp(address, SnmpTarget.of(profile, values.oid(), values.milliwattsPerUnit() / 1000.0));
        }
    }

    private record NoAddress(@Nullable String annotation) implements Route {
        @Override
        public Probe open(Devices devices) throws MeterFault {
            throw new MeterFault(Cause.InvalidAddress, "annotate the Node with its BMC's address, as " + annotation);
        }
    }

    static Endpoint ofServer(PowerMeterSpec spec, String name, NodeFacts node) {
        PowerMeterSpec.Servers servers = requireNonNull(spec.servers());
        String address = valueFor(name, node, servers.addressAnnotation(), servers.addressTemplate());
        String path = valueFor(name, node, servers.pathAnnotation(), spec.readingPath());
        return new Endpoint(
                spec.credentials(),
                address == null
                        ? new NoAddress(servers.addressAnnotation())
                        : new Redfish(
                                address,
                                new RedfishTarget(RedfishTarget.Kind.SERVER, path, node.uuid(), usesSession(spec))));
    }

    private static @Nullable String valueFor(
            String name, NodeFacts node, @Nullable String annotation, @Nullable String template) {
        if (annotation != null && node.annotations().containsKey(annotation)) {
            return node.annotations().get(annotation);
        }
        return template == null ? null : template.replace("{node}", name);
    }

    static Endpoint ofPdu(PowerMeterSpec spec, PowerMeterSpec.Pdu pdu) {
        Route route;
        if (spec.protocol() == PowerMeterSpec.Protocol.SNMP) {
            route = new Snmp(
                    pdu.address(),
                    requireNonNullElse(spec.snmp(), new PowerMeterSpec.Snmp(PowerMeterSpec.Snmp.AUTO, null, 1000)));
        } else {
            route = new Redfish(
                    pdu.address(),
                    new RedfishTarget(RedfishTarget.Kind.PDU, spec.readingPath(), null, usesSession(spec)));
        }
        return new Endpoint(spec.credentials(), route);
    }

    private static boolean usesSession(PowerMeterSpec spec) {
        return spec.authentication() == PowerMeterSpec.Authentication.Session;
    }
}
