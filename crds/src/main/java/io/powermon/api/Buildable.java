package io.powermon.api;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Generates {@code GroupBuilder} for the record {@code Group}. A record that implements its builder's {@code With} also
 * gets a {@code withName} method for each component.
 */
@RecordBuilder.Template(options = @RecordBuilder.Options(prefixEnclosingClassNames = false, addStaticBuilder = false))
@Retention(RetentionPolicy.SOURCE)
@Target(ElementType.TYPE)
@interface Buildable {}
