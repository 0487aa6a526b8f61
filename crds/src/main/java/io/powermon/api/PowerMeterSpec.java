package io.powermon.api;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonClassDescription;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonPropertyDescription;
import io.fabric8.generator.annotation.Default;
import io.fabric8.generator.annotation.Max;
import io.fabric8.generator.annotation.Min;
import io.fabric8.generator.annotation.Pattern;
import io.fabric8.generator.annotation.Required;
import io.fabric8.generator.annotation.Size;
import io.fabric8.generator.annotation.ValidationRule;
import java.util.List;
import org.jspecify.annotations.Nullable;

@JsonClassDescription("What to read. The Secret, and not this, says where its password may go.")
@JsonInclude(JsonInclude.Include.NON_EMPTY)
@ValidationRule(
        value = "has(self.servers) != (has(self.pdus) && size(self.pdus) > 0)",
        message = "give either servers or pdus")
@ValidationRule(
        value =
                "self.protocol == 'Redfish' || !(has(self.servers) || has(self.readingPath) || self.authentication == 'Session')",
        message = "servers, readingPath and sessions need protocol Redfish")
@ValidationRule(value = "self.protocol == 'SNMP' || !has(self.snmp)", message = "snmp needs protocol SNMP")
public record PowerMeterSpec(
        @JsonPropertyDescription("The name of a Secret that is listed in the chart's meter.secrets.")
        @Required
        @Size(max = 253)
        @Pattern(OBJECT_NAME)
        String credentials,

        @JsonPropertyDescription("SNMP is for PDUs only.") @Default("Redfish")
        Protocol protocol,

        @JsonPropertyDescription("The time between two reads of one device.")
        @Default("" + DEFAULT_POLL_SECONDS)
        @Min(2)
        @Max(300)
        Integer pollSeconds,

        @JsonPropertyDescription(
                "How to log in to Redfish. Basic holds no session, and Session holds one for each device.")
        @Default("Basic")
        Authentication authentication,

        @JsonPropertyDescription(
                "The Redfish system, chassis, PDU or reading to use, where it cannot be found. {node} stands for the node's name.")
        @Size(max = 256)
        @Pattern("^/redfish/v1/[^\\s?#]+$")
        @Nullable
        String readingPath,

        @JsonPropertyDescription("Which SNMP values hold the power.") @Nullable
        Snmp snmp,

        @JsonPropertyDescription(
                "The nodes whose BMCs to read. A node that several PowerMeters select belongs to the oldest.")
        @Nullable
        Servers servers,

        @JsonPropertyDescription("The PDUs to read.") @Size(max = MAX_PDUS)
        List<Pdu> pdus) {

    public static final int MAX_PDUS = 256;

    static final int DEFAULT_POLL_SECONDS = 30;
    private static final String OBJECT_NAME = "^[a-z0-9]([-a-z0-9]*[a-z0-9])?(\\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*$";

    public PowerMeterSpec {
        protocol = requireNonNullElse(protocol, Protocol.Redfish);
        pollSeconds = requireNonNullElse(pollSeconds, DEFAULT_POLL_SECONDS);
        authentication = requireNonNullElse(authentication, Authentication.Basic);
        pdus = requireNonNullElse(pdus, List.of());
    }

    public enum Protocol {
        Redfish,
        SNMP
    }

    public enum Authentication {
        Basic,
        Session
    }

    public enum Mode {
        Fallback,
        Always
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(value = "!has(self.oid) || self.profile == 'Auto'", message = "give either profile or oid")
    public record Snmp(
            @JsonPropertyDescription("The PDU's family, such as Apc or Raritan. Auto tries each that the meter knows.")
            @Default(AUTO)
            @Size(max = 32)
            @Pattern("^[A-Za-z0-9]+$")
            String profile,

            @JsonPropertyDescription("For any other PDU: a value, or a column whose rows are summed.")
            @Size(max = 256)
            @Pattern("^\\.?[0-9]+(\\.[0-9]+)+$")
            @Nullable
            String oid,

            @JsonPropertyDescription(
                    "The unit of oid's values: 1000 for watts, and 100 for tenths of a watt. With 1000, a profile's column keeps that profile's unit.")
            @Default("1000")
            @Min(1)
            @Max(1_000_000)
            Integer milliwattsPerUnit) {

        public static final String AUTO = "Auto";

        public Snmp {
            profile = requireNonNullElse(profile, AUTO);
            milliwattsPerUnit = requireNonNullElse(milliwattsPerUnit, 1000);
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    @ValidationRule(
            value = "has(self.addressTemplate) != has(self.addressAnnotation)",
            message = "give either addressTemplate or addressAnnotation")
    public record Servers(
            @JsonPropertyDescription("A standard label selector. Without one, every monitored node is selected.")
            @Nullable
            LabelSelector selector,

            @JsonPropertyDescription("The BMC's HOST or HOST:PORT, in which {node} stands for the node's name.")
            @Size(min = 1, max = 300)
            @Nullable
            String addressTemplate,

            @JsonPropertyDescription("The Node annotation that holds the BMC's HOST or HOST:PORT.")
            @Size(min = 1, max = 317)
            @Nullable
            String addressAnnotation,

            @JsonPropertyDescription(
                    "The Node annotation that holds a readingPath for that node, where nodes share a BMC.")
            @Size(min = 1, max = 317)
            @Nullable
            String pathAnnotation,

            @JsonPropertyDescription(
                    "Fallback polls the nodes that have no other whole-node reading, and checks the rest every 30 minutes. Always polls them all.")
            @Default("Fallback")
            Mode mode) {

        public Servers {
            mode = requireNonNullElse(mode, Mode.Fallback);
        }
    }

    @JsonInclude(JsonInclude.Include.NON_EMPTY)
    public record Pdu(
            @JsonPropertyDescription("Its name in statuses and messages.") @Required @Size(min = 1, max = 63)
            String name,

            @JsonPropertyDescription("HOST or HOST:PORT.") @Required @Size(min = 1, max = 300)
            String address,

            @JsonPropertyDescription(
                    "The groups that it feeds. Each is judged by the sum of its PDUs, so list all of a group's. They also count in any other group that holds all of its nodes.")
            @Size(max = 8)
            List<BudgetGroup> budgets) {

        public Pdu {
            budgets = requireNonNullElse(budgets, List.of());
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    public record BudgetGroup(
            @JsonPropertyDescription("A PowerBudget.") @Required @Size(max = 253) @Pattern(OBJECT_NAME)
            String name,

            @JsonPropertyDescription(
                    "A value of that budget's perLabel label. Leave it out if the budget has no perLabel.")
            @Size(max = 63)
            @Nullable
            String group) {}
}
