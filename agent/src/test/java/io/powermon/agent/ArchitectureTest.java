package io.powermon.agent;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import io.powermon.agent.source.PowerSource;

@AnalyzeClasses(packages = "io.powermon.agent", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    @ArchTest
    static final ArchRule packagesFormNoCycle =
            slices().matching("io.powermon.agent.(*)..").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule hardwareKnowsNothingOfKubernetes = noClasses()
            .that()
            .resideInAnyPackage(
                    "..source..",
                    "..linux..",
                    "..ipmi..",
                    "..sdr..",
                    "..rapl..",
                    "..hwmon..",
                    "..plausibility..",
                    "..energy..",
                    "..sampling..",
                    "..handles..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("io.fabric8..", "io.powermon.api..");

    @ArchTest
    static final ArchRule scrapesAndReportsNeverTouchADevice = noClasses()
            .that()
            .resideInAnyPackage("..agent.http..", "..agent.metrics..", "..agent.report..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("..linux..", "..ipmi..", "..sdr..", "..rapl..", "..hwmon..", "..catalog..");

    @ArchTest
    static final ArchRule onlyTheCommandKnowsOfAccounting = noClasses()
            .that()
            .resideOutsideOfPackages("..cli..", "..accounting..", "..spool..", "..split..", "..cgroups..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("..agent.accounting..", "..spool..", "..split..", "..cgroups..");

    @ArchTest
    static final ArchRule theSplitIsPure = noClasses()
            .that()
            .resideInAPackage("..split..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("java.nio..", "java.io..", "..linux..");

    @ArchTest
    static final ArchRule nothingStartsASubprocess =
            noClasses().should().dependOnClassesThat().belongToAnyOf(ProcessBuilder.class, Process.class);

    @ArchTest
    static final ArchRule noSourceKeepsAHandle = noFields()
            .that()
            .areDeclaredInClassesThat()
            .implement(PowerSource.class)
            .should()
            .haveRawType(assignableTo(AutoCloseable.class));
}
