/** The mark on a victim, and how its controller and its budgets take an eviction. */
@NullMarked
package dev.berth.core.model.disruption;

import org.jspecify.annotations.NullMarked;
