package io.powermon.meter;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import io.powermon.meter.secret.Account;
import io.powermon.meter.secret.SnmpKeys;

@AnalyzeClasses(packages = "io.powermon.meter", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    @ArchTest
    static final ArchRule theClientAndTheElectionAreTheSharedOnes = noClasses()
            .should()
            .dependOnClassesThat(resideInAnyPackage("io.fabric8..leaderelection..", "io.fabric8.kubernetes.client.impl")
                    .or(simpleName("KubernetesClientBuilder")));

    @ArchTest
    static final ArchRule packagesFormNoCycle =
            slices().matching("io.powermon.meter.(*)..").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule onlyTheProtocolsSeeAPassword = noClasses()
            .that()
            .resideOutsideOfPackages("..meter.secret..", "..meter.redfish..", "..meter.snmp..")
            .should()
            .dependOnClassesThat()
            .belongToAnyOf(Account.class, SnmpKeys.class);

    @ArchTest
    static final ArchRule whatSeesAPasswordNeitherLogsNorKnowsKubernetes = noClasses()
            .that()
            .resideInAnyPackage("..meter.secret..", "..meter.redfish..", "..meter.snmp..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("org.slf4j..", "java.util.logging..", "io.fabric8..", "io.powermon.api..");
}
