/** The SchedulingPolicy and its parts. */
@NullMarked
package dev.berth.core.model.policy;

import org.jspecify.annotations.NullMarked;
