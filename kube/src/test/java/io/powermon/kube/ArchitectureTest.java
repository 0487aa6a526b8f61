package io.powermon.kube;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;

@AnalyzeClasses(packages = "io.powermon.kube", importOptions = ImportOption.DoNotIncludeTests.class)
class ArchitectureTest {
    @ArchTest
    static final ArchRule knowsNoResourceOfOursAndNoFramework = classes()
            .should()
            .onlyDependOnClassesThat()
            .resideInAnyPackage(
                    "io.powermon.kube",
                    "io.powermon.energy",
                    "io.fabric8.kubernetes.api..",
                    "io.fabric8.kubernetes.client",
                    "io.fabric8.kubernetes.client.dsl..",
                    "io.fabric8.kubernetes.client.extended.leaderelection..",
                    "io.fabric8.kubernetes.client.http",
                    "io.fabric8.kubernetes.client.impl",
                    "io.fabric8.kubernetes.client.utils",
                    "org.slf4j",
                    "org.jspecify..",
                    "java..");
}
