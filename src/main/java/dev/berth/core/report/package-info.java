/** Decisions, why a pod waits, and the figures of the plan. */
@NullMarked
package dev.berth.core.report;

import org.jspecify.annotations.NullMarked;
