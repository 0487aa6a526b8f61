package io.powermon.ledger;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;

@AnalyzeClasses(packages = "io.powermon.ledger", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    @ArchTest
    static final ArchRule packagesFormNoCycle =
            slices().matching("io.powermon.ledger.(**)").should().beFreeOfCycles();

    @ArchTest
    static final ArchRule reportsNeverPost = noClasses()
            .that()
            .resideInAPackage("..query..")
            .should()
            .dependOnClassesThat()
            .resideInAPackage("..ingest..");

    @ArchTest
    static final ArchRule onlyOnePackageKnowsWhichDatabaseItIs = noClasses()
            .that()
            .resideOutsideOfPackage("..ledger.db")
            .should()
            .dependOnClassesThat()
            .resideInAnyPackage("org.sqlite..", "org.postgresql..", "org.flywaydb..");

    @ArchTest
    static final ArchRule theLedgerKnowsNoCluster =
            noClasses().should().dependOnClassesThat().resideInAPackage("io.fabric8..");
}
