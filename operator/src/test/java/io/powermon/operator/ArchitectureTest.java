package io.powermon.operator;

import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import java.time.Instant;

@AnalyzeClasses(packages = "io.powermon.operator", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    private static final String CLIENT = "io.fabric8.kubernetes.client";
    private static final String MODELS = "io.powermon.operator..model";

    @ArchTest
    static final ArchRule theClientAndTheElectionAreTheSharedOnes = noClasses()
            .should()
            .dependOnClassesThat(resideInAnyPackage("io.fabric8..leaderelection..", "io.fabric8.kubernetes.client.impl")
                    .or(simpleName("KubernetesClientBuilder")));

    @ArchTest
    static final ArchRule packagesFormNoCycle =
            slices().matching("io.powermon.operator.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule topLevelPackagesFormNoCycle =
            slices().matching("io.powermon.operator.(*)..").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule modelsHaveNoClientAndNoDatabase = noClasses()
            .that()
            .resideInAPackage(MODELS)
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(CLIENT + "..", "io.javaoperatorsdk..", "org.jdbi..");

    @ArchTest
    static final ArchRule modelsUseOnlyModelsAndSettings = classes()
            .that()
            .resideInAPackage("io.powermon.operator..")
            .and()
            .resideOutsideOfPackages(MODELS, "..operator.config")
            .should()
            .onlyHaveDependentClassesThat()
            .resideOutsideOfPackage(MODELS);

    @ArchTest
    static final ArchRule monitoringNeverWaitsForTheLedger = noClasses()
            .that()
            .resideInAnyPackage("..operator.kube..", "..operator.controller..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("io.powermon.ledger..", "..operator.web..");

    @ArchTest
    static final ArchRule timeComesFromTheInjectedClock = noClasses()
            .that()
            .resideInAnyPackage("..operator.kube..", "..operator.controller..", "..operator.accounting..")
            .should()
            .callMethod(System.class, "nanoTime")
            .orShould()
            .callMethod(Instant.class, "now");

    @ArchTest
    static final ArchRule thePageOnlyReads = noClasses()
            .that()
            .resideInAPackage("..operator.web..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage(
                    CLIENT,
                    "..operator.kube.write..",
                    "io.powermon.ledger.ingest..",
                    "io.powermon.ledger.maintenance..");

    @ArchTest
    static final ArchRule theReconcilersLeaveNodesToTheNodePass = noClasses()
            .that()
            .resideInAnyPackage(
                    "..controller.monitor..",
                    "..controller.budget..",
                    "..controller.daemonset..",
                    "..operator.metrics..",
                    "..operator.web..")
            .should()
            .dependOnClassesThat()
            .resideInAPackage("..controller.node");
}
