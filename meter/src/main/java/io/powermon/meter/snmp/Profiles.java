package io.powermon.meter.snmp;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.JsonDeserializer;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import io.powermon.meter.device.Cause;
import io.powermon.meter.device.MeterFault;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import org.snmp4j.smi.OID;

/** The profiles in {@code profiles.yaml}, which is read when SNMP is first used. */
final class Profiles {
    static final List<Profile> ALL = load();

    private Profiles() {}

    private static List<Profile> load() {
        var oids = new SimpleModule().addDeserializer(OID.class, new JsonDeserializer<>() {
            @Override
            public OID deserialize(JsonParser parser, DeserializationContext context) throws IOException {
                return new OID(parser.getText());
            }
        });
        try (InputStream file = Profiles.class.getResourceAsStream("profiles.yaml")) {
            return List.of(new YAMLMapper().registerModule(oids).readValue(file, Profile[].class));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Profile named(String name) throws MeterFault {
        return ALL.stream()
                .filter(known -> known.name().equalsIgnoreCase(name.replace("-", "")))
                .findFirst()
                .orElseThrow(() -> new MeterFault(
                        Cause.InvalidSettings,
                        "the profile must be one of "
                                + ALL.stream().map(Profile::name).toList()));
    }

    /** Returns the rules for an OID that a user gave: those of the profile whose table it is in, or else none. */
    static Profile forOid(OID oid, double scale) throws MeterFault {
        for (Profile known : ALL) {
            if (known.table().startsWith(oid)) {
                throw new MeterFault(
                        Cause.InvalidSettings,
                        "the OID covers a whole table, whose values are not all power; give one column, or a profile");
            }
            if (oid.startsWith(known.table())) {
                return known.forOid(oid, scale);
            }
        }
        return new Profile("", new Profile.Quantity(oid, scale, null), null, null, null, null, null);
    }
}
