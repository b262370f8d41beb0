// jest compiles every library again for each test file, and the AWS SDK alone is megabytes. This keeps V8's result.
import vm from 'node:vm';

const { compileFunction } = vm;
const compiled = new Map();

vm.compileFunction = (source, parameters, options) => {
  if (!options?.filename?.includes('node_modules')) return compileFunction(source, parameters, options);
  const cachedData = compiled.get(options.filename);
  const result = compileFunction(source, parameters, { ...options, cachedData, produceCachedData: !cachedData });
  if (result.cachedDataProduced) compiled.set(options.filename, result.cachedData);
  return result;
};
