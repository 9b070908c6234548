/** Runs of a workload's pods that each share a domain, and the order of a gang's indexes. */
@NullMarked
package dev.berth.core.segments;

import org.jspecify.annotations.NullMarked;
