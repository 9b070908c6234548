/** Runs the search for remedies beside the planner, within bounds of time and memory. */
@NullMarked
package dev.berth.kube.remedy;

import org.jspecify.annotations.NullMarked;
