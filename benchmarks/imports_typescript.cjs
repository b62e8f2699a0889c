// Reads file names as JSON on stdin; prints the [importer, target] pairs that TypeScript resolves.
const fs = require('node:fs')
const path = require('node:path')
const ts = require('typescript')

const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} }
const optionsByConfig = new Map()

function optionsFor(file) {
  const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists)
  if (!optionsByConfig.has(config)) {
    const own = config && ts.getParsedCommandLineOfConfigFile(config, {}, host).options
    const bundler = { module: ts.ModuleKind.ESNext, moduleResolution: ts.ModuleResolutionKind.Bundler }
    optionsByConfig.set(config, { ...bundler, ...own, allowJs: true, resolveJsonModule: true })
  }
  return optionsByConfig.get(config)
}

function specifierOf(node) {
  if (ts.isImportDeclaration(node) || ts.isExportDeclaration(node)) return node.moduleSpecifier
  if (ts.isExternalModuleReference(node)) return node.expression
  if (ts.isImportTypeNode(node)) return node.argument.literal
  if (ts.isCallExpression(node) && ['import', 'require'].includes(node.expression.getText())) {
    return node.arguments[0]
  }
}

const edges = []
for (const name of JSON.parse(fs.readFileSync(0, 'utf8'))) {
  const file = path.resolve(name)
  const visit = (node) => {
    const spec = specifierOf(node)
    if (spec && ts.isStringLiteralLike(spec)) {
      const found = ts.resolveModuleName(spec.text, file, optionsFor(file), ts.sys).resolvedModule
      if (found) edges.push([name, path.relative('.', found.resolvedFileName)])
    }
    ts.forEachChild(node, visit)
  }
  visit(ts.createSourceFile(file, fs.readFileSync(file, 'utf8'), ts.ScriptTarget.Latest, true))
}
console.log(JSON.stringify(edges))
