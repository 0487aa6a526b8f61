package io.powermon.operator;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import io.powermon.operator.controller.node.NodeWriter;

@AnalyzeClasses(packages = "io.powermon.operator", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    @ArchTest
    static final ArchRule packagesFormNoCycle =
            slices().matching("io.powermon.operator.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule decisionsHaveNoClient = noClasses()
            .that()
            .haveNameMatching(
                    ".*\\.(Assignment|NodeSelection|CopiedLabels|FleetInterval|Freshness|PowerTotals|DriftPolicy|LeakDetector|AgentDaemonSet|PodProblem|NodeFindings|MonitorStatusBuilder|GroupEvaluation|ReportCheck|SharedHosts|WriteSchedule|Budget(Evaluator|StatusBuilder|Events))")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("io.fabric8.kubernetes.client", "..operator.kube..");

    @ArchTest
    static final ArchRule theSweepNeverWaitsForTheLedger = noClasses()
            .that()
            .resideInAnyPackage(
                    "..kube..",
                    "..controller.node..",
                    "..drift..",
                    "..budget..",
                    "..daemonset..",
                    "..sync..",
                    "..write..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("io.powermon.ledger..", "..operator.accounting..", "..operator.web..");

    @ArchTest
    static final ArchRule thePageOnlyReads = noClasses()
            .that()
            .resideInAPackage("..operator.web..")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("io.fabric8.kubernetes.client", "io.powermon.ledger.ingest..");

    @ArchTest
    static final ArchRule onlyTheSweepWritesForNodes = noClasses()
            .that()
            .resideOutsideOfPackages("..controller.node..", "..drift..", "..sync..", "..lifecycle..", "..hooks..")
            .should()
            .dependOnClassesThat()
            .belongToAnyOf(NodeWriter.class);
}
