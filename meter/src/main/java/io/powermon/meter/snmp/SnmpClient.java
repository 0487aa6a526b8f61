package io.powermon.meter.snmp;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import io.powermon.meter.secret.Destination;
import io.powermon.meter.secret.SnmpKeys;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.snmp4j.CommunityTarget;
import org.snmp4j.DirectUserTarget;
import org.snmp4j.MessageDispatcherImpl;
import org.snmp4j.PDU;
import org.snmp4j.SNMP4JSettings;
import org.snmp4j.Snmp;
import org.snmp4j.Target;
import org.snmp4j.event.ResponseEvent;
import org.snmp4j.mp.CounterSupport;
import org.snmp4j.mp.MPv1;
import org.snmp4j.mp.MPv2c;
import org.snmp4j.mp.MPv3;
import org.snmp4j.mp.SnmpConstants;
import org.snmp4j.security.AuthHMAC128SHA224;
import org.snmp4j.security.AuthHMAC192SHA256;
import org.snmp4j.security.AuthHMAC256SHA384;
import org.snmp4j.security.AuthHMAC384SHA512;
import org.snmp4j.security.AuthMD5;
import org.snmp4j.security.AuthSHA;
import org.snmp4j.security.AuthenticationProtocol;
import org.snmp4j.security.PrivAES128;
import org.snmp4j.security.PrivAES192;
import org.snmp4j.security.PrivAES256;
import org.snmp4j.security.PrivDES;
import org.snmp4j.security.PrivacyProtocol;
import org.snmp4j.security.SecurityLevel;
import org.snmp4j.security.SecurityModels;
import org.snmp4j.security.SecurityProtocols;
import org.snmp4j.security.USM;
import org.snmp4j.smi.Counter64;
import org.snmp4j.smi.Integer32;
import org.snmp4j.smi.OID;
import org.snmp4j.smi.OctetString;
import org.snmp4j.smi.UdpAddress;
import org.snmp4j.smi.UnsignedInteger32;
import org.snmp4j.smi.Variable;
import org.snmp4j.smi.VariableBinding;
import org.snmp4j.transport.DefaultUdpTransportMapping;
import org.snmp4j.util.DefaultPDUFactory;

/**
 * The requests of one poll of one PDU, which share no state with other PDUs. It sends only GET and GETNEXT, for one value
 * each: some PDUs ignore GETBULK, or a request for several values.
 */
final class SnmpClient implements SnmpAgent, AutoCloseable {
    static final int MAX_ROWS = 512;
    private static final int RETRIES = 1;
    /** A whole poll may take this many requests' timeouts. */
    private static final int TIMEOUTS_PER_POLL = 20;

    private static final List<OID> REFUSALS = List.of(
            SnmpConstants.usmStatsUnknownUserNames,
            SnmpConstants.usmStatsWrongDigests,
            SnmpConstants.usmStatsDecryptionErrors,
            SnmpConstants.usmStatsUnsupportedSecLevels);

    static {
        // An agent cannot sign its refusal of a wrong key. SNMP4J would ignore it, and the login would be repeated.
        SNMP4JSettings.setReportSecurityLevelStrategy(SNMP4JSettings.ReportSecurityLevelStrategy.noAuthNoPrivIfNeeded);
    }

    private final Destination device;
    private final Duration timeout;
    private final long endNanos;
    private final UdpAddress address;
    private final SnmpKeys keys;
    private final MessageDispatcherImpl dispatcher = new MessageDispatcherImpl();
    private final Snmp snmp;
    private @Nullable Target<UdpAddress> target;
    private boolean version1;
    private boolean answered;

    /** @param version1 a community goes by v1 at once, and not only after silence to v2c */
    SnmpClient(Destination device, Duration timeout, boolean version1) throws MeterFault {
        this.version1 = version1;
        this.device = device;
        this.timeout = timeout;
        this.endNanos = System.nanoTime() + TIMEOUTS_PER_POLL * timeout.toNanos();
        this.address =
                new UdpAddress(device.socket().getAddress(), device.socket().getPort());
        this.keys = device.snmpKeys();
        try {
            // SNMP4J's own choice is the address of this host's name, which need not reach the PDU.
            var transport = new DefaultUdpTransportMapping(new UdpAddress(new InetSocketAddress(0).getAddress(), 0));
            snmp = new Snmp(dispatcher, transport);
            snmp.listen();
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    @Override
    public @Nullable String get(OID oid) throws MeterFault {
        VariableBinding row = request(PDU.GET, oid);
        return row != null && row.getOid().equals(oid) ? text(row.getVariable()) : null;
    }

    @Override
    public Map<OID, String> walk(OID column) throws MeterFault {
        Map<OID, String> rows = new LinkedHashMap<>();
        OID last = column;
        while (true) {
            VariableBinding row = request(PDU.GETNEXT, last);
            if (row == null || !row.getOid().startsWith(column)) {
                return rows;
            }
            if (row.getOid().compareTo(last) <= 0 || rows.size() == MAX_ROWS) {
                throw new MeterFault(
                        Cause.BadReply,
                        column + " is out of order, or has over " + MAX_ROWS + " rows; give a narrower OID");
            }
            last = row.getOid();
            rows.put(last.subOID(column.size()), text(row.getVariable()));
        }
    }

    private static String text(Variable value) {
        if (value instanceof Integer32 || value instanceof UnsignedInteger32 || value instanceof Counter64) {
            return Long.toString(value.toLong());
        }
        return value instanceof OctetString octets ? new String(octets.getValue(), UTF_8).trim() : "";
    }

    boolean usesVersion1() {
        return version1;
    }

    /** Returns null if there is no such object, or no next one. */
    private @Nullable VariableBinding request(int type, OID oid) throws MeterFault {
        if (target == null) {
            target = keys instanceof SnmpKeys.User user ? userTarget(user) : communityTarget((SnmpKeys.Community) keys);
            target.setTimeout(timeout.toMillis());
            target.setRetries(RETRIES);
        }
        PDU reply = send(type, oid, target);
        // A v1 agent ignores v2c. Both carry the community in clear, so the second try discloses nothing more.
        if (reply == null && !answered && target.getVersion() == SnmpConstants.version2c) {
            version1 = true;
            target.setVersion(SnmpConstants.version1);
            reply = send(type, oid, target);
        }
        answered |= reply != null;
        return rowOf(reply);
    }

    /** Returns null if the PDU is silent. */
    private @Nullable PDU send(int type, OID oid, Target<UdpAddress> to) throws MeterFault {
        if (System.nanoTime() - endNanos > 0) {
            throw new MeterFault(Cause.Timeout, "its answers take too long in all; give a profile or one value's OID");
        }
        PDU request = DefaultPDUFactory.createPDU(to, type);
        request.add(new VariableBinding(oid));
        try {
            ResponseEvent<UdpAddress> event = snmp.send(request, to);
            return event == null || !address.equals(event.getPeerAddress()) ? null : event.getResponse();
        } catch (IOException e) {
            throw unreachable(e);
        }
    }

    private @Nullable VariableBinding rowOf(@Nullable PDU reply) throws MeterFault {
        if (reply == null) {
            // By now a v3 agent has answered the discovery, so its silence is a refusal.
            throw keys instanceof SnmpKeys.User
                    ? silent(
                            "check the Secret's privPassword (its spaces count) and privProtocol, and the user's access")
                    : silent("check the address and the community (its spaces count), since a PDU ignores a wrong one");
        }
        if (reply.getType() == PDU.REPORT) {
            boolean refused = reply.size() > 0 && REFUSALS.contains(reply.get(0).getOid());
            throw refused
                    ? new MeterFault(
                            Cause.LoginRefused,
                            "it refused the login; correct the Secret's username, passwords (their spaces count) and protocols")
                    : new MeterFault(
                            Cause.BadReply,
                            "it answered with an SNMP report; check its clock and engine ID, or restart its controller");
        }
        if (reply.getErrorStatus() == PDU.authorizationError || reply.getErrorStatus() == PDU.noAccess) {
            throw new MeterFault(
                    Cause.Forbidden,
                    "it forbids the read; give the user read access, or set privPassword if it needs encryption");
        }
        if (reply.getErrorStatus() == PDU.noSuchName) {
            return null; // v1 has no other way to say so
        }
        if (reply.getErrorStatus() != PDU.noError) {
            throw new MeterFault(
                    Cause.BadReply,
                    "it answered with SNMP error " + reply.getErrorStatus() + "; check the profile or OID");
        }
        if (reply.size() != 1) {
            throw new MeterFault(
                    Cause.BadReply,
                    "it answered a request for one value with " + reply.size() + "; update its firmware");
        }
        return reply.get(0).isException() ? null : reply.get(0);
    }

    private Target<UdpAddress> communityTarget(SnmpKeys.Community community) {
        dispatcher.addMessageProcessingModel(new MPv1());
        dispatcher.addMessageProcessingModel(new MPv2c());
        var made = new CommunityTarget<>(address, octets(community.name()));
        made.setVersion(version1 ? SnmpConstants.version1 : SnmpConstants.version2c);
        return made;
    }

    private Target<UdpAddress> userTarget(SnmpKeys.User user) throws MeterFault {
        AuthenticationProtocol auth = switch (user.auth()) {
            case MD5 -> new AuthMD5();
            case SHA -> new AuthSHA();
            case SHA224 -> new AuthHMAC128SHA224();
            case SHA256 -> new AuthHMAC192SHA256();
            case SHA384 -> new AuthHMAC256SHA384();
            case SHA512 -> new AuthHMAC384SHA512();
        };
        PrivacyProtocol priv = switch (user.priv()) {
            case DES -> new PrivDES();
            case AES -> new PrivAES128();
            case AES192 -> new PrivAES192();
            case AES256 -> new PrivAES256();
        };
        var protocols = new SecurityProtocols(SecurityProtocols.SecurityProtocolSet.none);
        protocols.addAuthenticationProtocol(auth);
        protocols.addPrivacyProtocol(priv);
        byte[] ownEngine = MPv3.createLocalEngineID(octets("powermon-meter"));
        var models = new SecurityModels().addSecurityModel(new USM(protocols, new OctetString(ownEngine), 0));
        dispatcher.addMessageProcessingModel(
                new MPv3(ownEngine, null, protocols, models, CounterSupport.getInstance()));

        byte[] engine = null;
        for (int attempt = 0; attempt <= RETRIES && engine == null; attempt++) {
            engine = snmp.discoverAuthoritativeEngineID(address, timeout.toMillis());
        }
        if (engine == null) {
            throw silent("check the address, and that SNMP v3 is on");
        }
        String privPassword = user.privPassword();
        var made = new DirectUserTarget<>(
                address,
                octets(user.name()),
                engine,
                auth,
                new OctetString(protocols.passwordToKey(auth.getID(), octets(user.authPassword()), engine)),
                privPassword == null ? null : priv,
                privPassword == null
                        ? null
                        : new OctetString(SecurityProtocols.passwordToKey(priv, auth, octets(privPassword), engine)));
        made.setSecurityLevel(privPassword == null ? SecurityLevel.AUTH_NOPRIV : SecurityLevel.AUTH_PRIV);
        return made;
    }

    private static OctetString octets(String text) {
        return new OctetString(text.getBytes(UTF_8));
    }

    private MeterFault silent(String remedy) {
        return new MeterFault(Cause.Timeout, device.address() + " did not answer; " + remedy);
    }

    private MeterFault unreachable(IOException e) {
        return new MeterFault(
                Cause.Unreachable,
                "cannot send to " + device.address() + " (" + e.getClass().getSimpleName() + "); check the route");
    }

    @Override
    public void close() {
        try {
            snmp.close();
        } catch (IOException e) {
            // the socket is closed all the same
        }
    }
}
