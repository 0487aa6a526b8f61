package io.powermon.meter.secret;

import static java.util.Objects.requireNonNullElse;

import io.powermon.meter.device.MeterFault;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** An SNMP login. Its keys differ from Redfish's, so a BMC's password is never sent by SNMP. */
public sealed interface SnmpKeys {
    /** Version 1 or 2c. */
    record Community(String name) implements SnmpKeys {
        @Override
        public String toString() {
            return "Community";
        }
    }

    /** Version 3. Without a {@code privPassword}, messages are signed but not encrypted. */
    record User(
            String name,
            Auth auth,
            String authPassword,
            Priv priv,
            @Nullable String privPassword) implements SnmpKeys {
        @Override
        public String toString() {
            return "User";
        }
    }

    enum Auth {
        MD5,
        SHA,
        SHA224,
        SHA256,
        SHA384,
        SHA512
    }

    enum Priv {
        DES,
        AES,
        AES192,
        AES256
    }

    static SnmpKeys of(SecretFiles files) throws MeterFault {
        String community = files.password("community");
        String username = files.word("username");
        String authPassword = passphrase(files, "authPassword");
        if (community != null && authPassword != null) {
            throw SecretFiles.invalid("community (SNMP v1 or v2c) and authPassword (v3) are both set; keep one");
        }
        if (community != null) {
            return new Community(community);
        }
        if (username == null || authPassword == null) {
            throw SecretFiles.invalid("SNMP needs community (v1 or v2c), or username and authPassword (v3)");
        }
        String privPassword = passphrase(files, "privPassword");
        if (privPassword == null && files.word("privProtocol") != null) {
            throw SecretFiles.invalid("privProtocol needs privPassword");
        }
        return new User(
                username,
                protocol(files, "authProtocol", Auth.SHA256),
                authPassword,
                protocol(files, "privProtocol", Priv.AES),
                privPassword);
    }

    private static @Nullable String passphrase(SecretFiles files, String key) throws MeterFault {
        String passphrase = files.password(key);
        if (passphrase != null && passphrase.length() < 8) {
            throw SecretFiles.invalid(key + " must have at least 8 characters");
        }
        return passphrase;
    }

    private static <E extends Enum<E>> E protocol(SecretFiles files, String key, E usual) throws MeterFault {
        String name = requireNonNullElse(files.word(key), usual.name())
                .toUpperCase(Locale.ROOT)
                .replace("-", "")
                .replaceFirst("^(SHA)1$|^(AES)128$", "$1$2");
        try {
            return Enum.valueOf(usual.getDeclaringClass(), name);
        } catch (IllegalArgumentException e) {
            throw SecretFiles.invalid(
                    key + " must be one of " + List.of(usual.getDeclaringClass().getEnumConstants()));
        }
    }
}
