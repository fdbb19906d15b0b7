/* The plug-in that clang loads. One pass prepares a module before the optimiser. The other adds
 * the probes after it, so that they neither hinder inlining nor count what it has removed. */
#include <llvm/Passes/PassBuilder.h>

#include "config.h"
#include "llvm_mode/pass/flow_graph.h"
#include "llvm_mode/pass/prepare.h"
#include "llvm_mode/pass/probe_builder.h"
#include "llvm_mode/pass/probes.h"
#include "llvm_mode/pass/versions.h"

using namespace llvm;

namespace mobfuzz
{

/* Probes write memory. An optimiser that runs at link time must not believe otherwise. */
static void admit_side_effects(Function &function)
{
    forget_memory_effects(function);
    for (User *user : function.users()) {
        if (auto *call = dyn_cast<CallBase>(user); call && call->getCalledOperand() == &function)
            forget_memory_effects(*call);
    }
}

static void instrument_function(Function &function, Chunks &chunks, FlowGraph &graph,
                                const Settings &settings)
{
    chunks.add_to_identity(function);
    gather_fixed_locals(function);
    graph.add_function(function, add_edge_probes(function, chunks, settings.edge_percent,
                                                 settings.counts_all_blocks));
    if (settings.work)
        add_work_probes(function, chunks);
    if (settings.cmp)
        add_compare_probes(function, chunks);
    carry_values_in_tight_loops(function);
    if (settings.stack)
        add_stack_probes(function, chunks);
    bool has_headroom = settings.headroom && add_headroom_probes(function, chunks);
    graph.add_ways(settings.cmp ? add_operand_probes(function, chunks) : LoggedSites());
    if (has_headroom)
        add_quiet_version(function, chunks);
    admit_side_effects(function);
    exclude_from_probes(function);
}

static void instrument_module(Module &module, const Settings &settings)
{
    SmallVector<Function *> chosen;
    for (Function &function : module) {
        if (wants_probes(function) && !function.hasAvailableExternallyLinkage())
            chosen.push_back(&function);
    }
    if (chosen.empty())
        return;

    Chunks chunks(module);
    FlowGraph graph;
    for (Function *function : chosen)
        instrument_function(*function, chunks, graph, settings);
    exclude_from_probes(*chunks.finish());

    /* Without all its counters, a graph would show code as unreached that is not. */
    if (settings.edge_percent == 100)
        graph.write(module, chunks);
}

class MobFuzzPass : public PassInfoMixin<MobFuzzPass>
{
public:
    using Step = void(Module &, const Settings &);

    explicit MobFuzzPass(Step *step) : step(step)
    {
    }

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &)
    {
        Expected<Settings> settings = read_settings();
        if (settings)
            step(module, *settings);
        else if (std::string problem = toString(settings.takeError()); step == prepare_module)
            module.getContext().emitError(problem); /* once is enough */
        return PreservedAnalyses::none();
    }

    /* Also at -O0. */
    static bool isRequired()
    {
        return true;
    }

private:
    Step *step;
};

/* clang registers its sanitizers at the same last point, but after ours: their checks get no
 * probes. What follows the pass manager in a callback's arguments depends on the version. */
static void register_passes(PassBuilder &builder)
{
    builder.registerPipelineStartEPCallback(
        [](ModulePassManager &passes, auto...) { passes.addPass(MobFuzzPass(prepare_module)); });
    builder.registerOptimizerLastEPCallback(
        [](ModulePassManager &passes, auto...) { passes.addPass(MobFuzzPass(instrument_module)); });
}

} // namespace mobfuzz

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo()
{
    PassPluginLibraryInfo info = {};
    info.APIVersion = LLVM_PLUGIN_API_VERSION;
    info.PluginName = "MobFuzz";
    info.PluginVersion = MOBFUZZ_VERSION;
    info.RegisterPassBuilderCallbacks = mobfuzz::register_passes;
    return info;
}
