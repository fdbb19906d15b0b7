#include "llvm_mode/pass/operand_library.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/Regex.h>

using namespace llvm;

namespace mobfuzz
{

/* Patterns for demangled names, once the library's namespaces are taken out. */
#define BYTE      "((unsigned |signed )?char|byte)"
#define STRING    "basic_string<char, char_traits<char>, allocator<char> ?>"
#define VIEW      "basic_string_view<char,"
#define SEARCHING "r?find(_end|_equal|_before_node)?|search|contains"
#define COMPARING                                                                                  \
    "operator(==|!=|<|>|<=>|\\[])|compare|(starts|ends)_with|equal(_range)?|mismatch|at|"          \
    "count(_unique)?|(lower|upper)_bound"

namespace
{

struct Signature {
    std::string name;
    std::string owner; /* empty unless it is a member */
    SmallVector<std::string> parameters;
    bool is_libcxx;
};

/* How libstdc++, and then libc++, lay a type out. The size rules out what would shift the fields,
 * such as an allocator with a state. */
template <typename Shape> struct Layout {
    Regex type;
    uint64_t size[2];
    Shape shape[2];
};

} // namespace

static ArrayRef<Layout<sequence_shape>> sequences()
{
    static const Layout<sequence_shape> layouts[] = {
        { Regex("^" STRING), { 32, 24 }, { SEQUENCE_POINTER_AND_SIZE, SEQUENCE_LIBCXX_STRING } },
        { Regex("^" VIEW), { 16, 16 }, { SEQUENCE_SIZE_AND_POINTER, SEQUENCE_POINTER_AND_SIZE } },
        { Regex("^vector<" BYTE ", allocator<"),
          { 24, 24 },
          { SEQUENCE_BEGIN_AND_END, SEQUENCE_BEGIN_AND_END } },
    };
    return layouts;
}

/* What follows the match is the type of the keys. */
static ArrayRef<Layout<container_shape>> containers()
{
    static const Layout<container_shape> layouts[] = {
        { Regex("^((multi)?(map|set)|_Rb_tree|__tree)<(__value_type<)?"),
          { 48, 24 },
          { CONTAINER_LIBSTDCXX_TREE, CONTAINER_LIBCXX_TREE } },
        { Regex("^(unordered_(multi)?(map|set)|_Hashtable|__hash_table)<(__hash_value_type<)?"),
          { 56, 40 },
          { CONTAINER_LIBSTDCXX_HASH, CONTAINER_LIBCXX_HASH } },
    };
    return layouts;
}

static std::string without_namespaces(char *demangled)
{
    std::string text = demangled ? demangled : "";
    free(demangled);
    for (StringRef space : { "std::", "__1::", "__cxx11::", "__gnu_cxx::" }) {
        for (size_t at = 0; (at = text.find(space.data(), at)) != std::string::npos;)
            text.erase(at, space.size());
    }
    return text;
}

/* Takes "(a<b, c>, d)". */
static SmallVector<std::string> split_parameters(StringRef list)
{
    SmallVector<std::string> parameters(1);
    int depth = 0;
    for (char letter : list.drop_front().drop_back()) {
        depth += (letter == '<' || letter == '(') - (letter == '>' || letter == ')');
        if (letter == ',' && depth == 0)
            parameters.emplace_back();
        else if (letter != ' ' || !parameters.back().empty())
            parameters.back() += letter;
    }
    return parameters;
}

static std::optional<Signature> comparing_signature(const Function &function)
{
    static const Regex in_library("^_Z(NK?)?St");
    static const Regex compares("^(_M_|__)?(" COMPARING "|" SEARCHING ")$");
    static const Regex is_namespace("^(std|__1)$");

    std::string symbol = function.getName().str();
    ItaniumPartialDemangler parts;
    if (!in_library.match(symbol) || parts.partialDemangle(symbol.c_str()) || !parts.isFunction())
        return std::nullopt;
    std::string name = without_namespaces(parts.getFunctionBaseName(nullptr, nullptr));
    if (!compares.match(name))
        return std::nullopt;
    std::string owner = without_namespaces(parts.getFunctionDeclContextName(nullptr, nullptr));
    return Signature{ name, is_namespace.match(owner) ? "" : owner,
                      split_parameters(
                          without_namespaces(parts.getFunctionParameters(nullptr, nullptr))),
                      function.getName().contains("St3__1") };
}

namespace
{

/* Goes through the parameters in the source and the arguments in the IR side by side. */
class OperandReader
{
public:
    OperandReader(const CallBase &call, Signature signature)
        : call(call), signature(std::move(signature))
    {
    }

    std::optional<SequencePair> read()
    {
        static const Regex searches("^(_M_|__)?(" SEARCHING ")$");
        if (call.hasStructRetAttr() || (!signature.owner.empty() && !read_this()))
            return std::nullopt;
        while (found.size() < 2) {
            if (parameter >= signature.parameters.size() || !read_parameter())
                return std::nullopt;
        }
        return SequencePair{ found[0], found[1], container, searches.match(signature.name) };
    }

private:
    Value *pointer_at(unsigned index) const
    {
        bool is = index < call.arg_size() && call.getArgOperand(index)->getType()->isPointerTy();
        return is ? call.getArgOperand(index) : nullptr;
    }

    Value *size_at(unsigned index) const
    {
        bool is = index < call.arg_size() && call.getArgOperand(index)->getType()->isIntegerTy(64);
        return is ? call.getArgOperand(index) : nullptr;
    }

    template <typename Shape> bool is_next_argument(const Layout<Shape> &layout, StringRef type)
    {
        return pointer_at(argument) && layout.type.match(type) &&
               alignTo(call.getParamDereferenceableBytes(argument), 8) ==
                   layout.size[signature.is_libcxx];
    }

    void add_object(const Layout<sequence_shape> &layout)
    {
        found.push_back({ layout.shape[signature.is_libcxx], pointer_at(argument) });
    }

    bool read_this()
    {
        for (const auto &layout : containers()) {
            if (!is_next_argument(layout, signature.owner))
                continue;
            container = layout.shape[signature.is_libcxx];
            for (const auto &key : sequences())
                if (key.type.match(layout.type.sub("", signature.owner)))
                    add_object(key);
        }
        read_reference(signature.owner);
        if (found.empty())
            return false;
        if (signature.name == "compare") /* it may begin with a position */
            found[0].extent = size_at(argument);
        return true;
    }

    void read_reference(StringRef type)
    {
        for (const auto &layout : sequences())
            if (is_next_argument(layout, type))
                add_object(layout);
        argument++;
    }

    /* False if there is no telling how many arguments it takes. */
    bool read_parameter()
    {
        static const Regex iterator("^((__normal_iterator|__wrap_iter)<)?" BYTE
                                    "( const)?\\*([,>].*)?$");
        static const Regex view("^([a-z_]+<(true, )?)?" VIEW ".*[^&*]$");
        static const Regex scalar("[&*]$|^unsigned long$");

        const std::string &type = signature.parameters[parameter++];
        if (iterator.match(type))
            return read_iterator(type);
        if (view.match(type))
            return read_view();
        read_reference(type);
        return scalar.match(type);
    }

    bool read_view()
    {
        Value *address = pointer_at(argument + !signature.is_libcxx);
        Value *size = size_at(argument + signature.is_libcxx);
        found.push_back({ SEQUENCE_COUNTED, address, size });
        argument += 2;
        return address && size;
    }

    /* An algorithm takes ranges, though the second may lack its end. A string takes a C string,
     * unless a count comes last: compare(..., text, count) and find(text, position, count). */
    bool read_iterator(const std::string &type)
    {
        Value *address = pointer_at(argument++);
        if (parameter < signature.parameters.size() && signature.parameters[parameter] == type) {
            parameter++;
            found.push_back({ SEQUENCE_COUNTED, address, pointer_at(argument++), address });
            return address && found.back().extent;
        }
        if (!found.empty() && found[0].start)
            found.push_back({ SEQUENCE_COUNTED, address, found[0].extent, found[0].start });
        else if (Value *count = size_at(argument + (signature.name != "compare")))
            found.push_back({ SEQUENCE_COUNTED, address, count });
        else
            found.push_back({ SEQUENCE_C_STRING, address });
        return address != nullptr;
    }

    const CallBase &call;
    const Signature signature;
    unsigned parameter = 0;
    unsigned argument = 0;
    SmallVector<Sequence, 2> found;
    container_shape container = CONTAINER_NONE;
};

} // namespace

std::optional<SequencePair> library_operands(const CallBase &call)
{
    const Function *callee = call.getCalledFunction();
    /* The optimiser changes the convention of a function whose parameters it may have changed. */
    if (!callee || call.arg_size() < 2 || callee->getCallingConv() != CallingConv::C)
        return std::nullopt;
    std::optional<Signature> signature = comparing_signature(*callee);
    return signature ? OperandReader(call, *signature).read() : std::nullopt;
}

void keep_library_calls(Function &function)
{
    /* The outermost call is enough. */
    if (comparing_signature(function))
        return;
    for (Instruction &instruction : instructions(function)) {
        auto *call = dyn_cast<CallBase>(&instruction);
        std::optional<SequencePair> pair = call ? library_operands(*call) : std::nullopt;
        if (!pair || call->hasFnAttr(Attribute::AlwaysInline))
            continue;
        bool is_loop = call->getCalledFunction()->getName().contains("St3__1") &&
                       (pair->left.start || pair->left.shape == SEQUENCE_BEGIN_AND_END);
        if (pair->container != CONTAINER_NONE || is_loop)
            call->addFnAttr(Attribute::NoInline);
    }
}

SmallVector<Value *> sequence_arguments(ProbeBuilder &builder, const SequencePair &pair)
{
    Type *word = builder.getInt64Ty();
    SmallVector<Value *> arguments = { builder.getInt32(
        pack_shapes(pair.left.shape, pair.right.shape, pair.container)) };
    for (const Sequence &sequence : { pair.left, pair.right }) {
        Value *extent = sequence.extent ? sequence.extent : builder.getInt64(0);
        if (sequence.start)
            extent = builder.CreateSub(builder.CreatePtrToInt(extent, word),
                                       builder.CreatePtrToInt(sequence.start, word));
        arguments.push_back(builder.advance(sequence.address, builder.getInt64(0)));
        arguments.push_back(extent);
    }
    return arguments;
}

} // namespace mobfuzz
