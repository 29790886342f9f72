/* global unpack */
'use strict';

for (const button of document.querySelectorAll('.save')) {
  button.onclick = async () => {
    const link = document.createElement('a');
    link.href = URL.createObjectURL(
        new Blob([await unpack(document.querySelector('.model'))], {type: 'application/toml'}));
    link.download = 'model.toml';
    link.click();
  };
}
