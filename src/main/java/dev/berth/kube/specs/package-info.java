/** Reads the specs of Berth's resources into the core's types. */
@NullMarked
package dev.berth.kube.specs;

import org.jspecify.annotations.NullMarked;
