package io.powermon.agent;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.assignableTo;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackages;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.type;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noFields;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import io.powermon.agent.host.linux.LocalFiles;
import io.powermon.agent.host.linux.PciGpu;
import io.powermon.agent.host.linux.Processor;
import io.powermon.agent.source.PowerSource;
import io.powermon.agent.source.gpu.nvml.NvmlLoader;
import java.io.File;
import java.nio.file.Files;

@AnalyzeClasses(packages = "io.powermon.agent", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    @ArchTest
    static final ArchRule packagesFormNoCycle =
            slices().matching("io.powermon.agent.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule layersFormNoCycle =
            slices().matching("io.powermon.agent.(*)..").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule hardwareKnowsNothingOfKubernetes = noClasses()
            .that(resideInAnyPackage("..agent.host..", "..agent.source..", "..agent.sampling..")
                    .and(resideOutsideOfPackage("..source.catalog..")))
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("io.fabric8..", "io.powermon.api..");

    @ArchTest
    static final ArchRule scrapesAndReportsNeverTouchADevice = noClasses()
            .that()
            .resideInAnyPackage("..agent.metrics..", "..agent.kube..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("..host.linux..", "..agent.source..");

    @ArchTest
    static final ArchRule monitoringKnowsNothingOfAccounting = noClasses()
            .that()
            .resideOutsideOfPackages(
                    "..agent.cli..", "..accounting..", "..energyrecord..", "..spool..", "..attribution..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("..accounting..", "..energyrecord..", "..spool..", "..attribution..");

    @ArchTest
    static final ArchRule attributionDoesNoIo = noClasses()
            .that()
            .resideInAPackage("..attribution..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("java.nio..", "java.io..", "..host.linux..");

    @ArchTest
    static final ArchRule theStoredFormHoldsNoTypeOfTheAlgorithms = noClasses()
            .that()
            .resideInAPackage("..state.format..")
            .should()
            .dependOnClassesThat(resideInAnyPackage("io.powermon..")
                    .and(resideOutsideOfPackages("..state.format..", "io.powermon.api..")));

    @ArchTest
    static final ArchRule sourcesReadFilesThroughTheHostSoThatACaptureHasThem = noClasses()
            .that(resideInAnyPackage("..agent.source..")
                    .and(not(type(NvmlLoader.class)))
                    .or(belongToAnyOf(PciGpu.class, Processor.class)))
            .should()
            .dependOnClassesThat()
            .belongToAnyOf(Files.class, LocalFiles.class, File.class);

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
